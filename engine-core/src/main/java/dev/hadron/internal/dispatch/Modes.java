package dev.hadron.internal.dispatch;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What the calls of one thread do beside computing. */
public final class Modes {
  private static final ThreadLocal<Modes> CURRENT = ThreadLocal.withInitial(Modes::new);

  private boolean recording;
  private boolean training;
  private @Nullable Trace trace;

  private Modes() {}

  public static Modes current() {
    return CURRENT.get();
  }

  public boolean isRecording() {
    return recording;
  }

  public boolean isTraining() {
    return training;
  }

  public @Nullable Trace trace() {
    return trace;
  }

  /** Sets the modes, and returns what restores them. */
  public Runnable enter(boolean isRecording, boolean isTraining) {
    boolean wasRecording = recording;
    boolean wasTraining = training;
    recording = isRecording;
    training = isTraining;
    return () -> {
      recording = wasRecording;
      training = wasTraining;
    };
  }

  /** Runs {@code body} for real and off the tape, even in the middle of a trace or a recording. */
  public <T> T aside(Supplier<T> body) {
    Runnable restore = enter(false, training);
    try {
      return tracing(null, body);
    } finally {
      restore.run();
    }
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
