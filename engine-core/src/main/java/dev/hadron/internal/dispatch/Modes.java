package dev.hadron.internal.dispatch;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What the calls of one thread do beside computing. */
public final class Modes {
  private static final ThreadLocal<Modes> CURRENT = ThreadLocal.withInitial(Modes::new);

  /** Compared by identity: one for each time that the modes were set. */
  private static final class Frame {
    final boolean recording;
    final boolean training;

    Frame(boolean recording, boolean training) {
      this.recording = recording;
      this.training = training;
    }
  }

  private final List<Frame> frames = new ArrayList<>(List.of(new Frame(false, false)));
  private @Nullable Trace trace;

  private Modes() {}

  public static Modes current() {
    return CURRENT.get();
  }

  public boolean isRecording() {
    return frames.getLast().recording;
  }

  public boolean isTraining() {
    return frames.getLast().training;
  }

  public @Nullable Trace trace() {
    return trace;
  }

  /** Sets the modes, and returns what undoes that and every later setting. It acts only once. */
  public Runnable enter(boolean isRecording, boolean isTraining) {
    var frame = new Frame(isRecording, isTraining);
    frames.add(frame);
    return () -> {
      int position = frames.lastIndexOf(frame);
      if (position >= 0) {
        frames.subList(position, frames.size()).clear();
      }
    };
  }

  /** Runs {@code body} with recording on or off, in the present training mode. */
  public <T> T withRecording(boolean isRecording, Supplier<T> body) {
    Runnable restore = enter(isRecording, isTraining());
    try {
      return body.get();
    } finally {
      restore.run();
    }
  }

  /** Runs {@code body} for real and off the tape, even in the middle of a trace or a recording. */
  public <T> T aside(Supplier<T> body) {
    return withRecording(false, () -> tracing(null, body));
  }

  <T> T tracing(@Nullable Trace inner, Supplier<T> body) {
    Trace outer = trace;
    trace = inner;
    try {
      return body.get();
    } finally {
      trace = outer;
    }
  }
}
