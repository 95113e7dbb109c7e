package dev.hadron.profiler;

import dev.hadron.engine.Engine;
import dev.hadron.internal.base.AtomicFile;
import dev.hadron.internal.base.FileErrors;
import dev.hadron.internal.engine.Scheduler;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.file.Path;

/**
 * Records every operator, from any thread, until it is closed.
 *
 * {@snippet :
 * try (var _ = Profiler.start(Path.of("trace.json"))) {
 *   train();
 * }
 * }
 *
 * <p>Several may be open at once, each with its own file. Each keeps its first 500,000 events, and
 * its trace says how many more there were.
 */
public final class Profiler implements AutoCloseable {
  private static final int MAX_EVENTS = 500_000;

  private final Path file;
  private final Recording recording = new Recording(MAX_EVENTS);
  private boolean closed;

  private Profiler(Path file) {
    this.file = file;
  }

  /**
   * Waits for the work that is already queued, so that it stays out of the trace, and starts
   * recording.
   *
   * @throws UncheckedIOException now, and not after the run, if the file cannot be written
   */
  public static Profiler start(Path traceJson) {
    try {
      new AtomicFile(traceJson).close();
    } catch (IOException e) {
      throw FileErrors.cannot("write", traceJson, e);
    }
    Scheduler.get().drainUnlessInsideJob();
    var profiler = new Profiler(traceJson);
    Engine.get().addListener(profiler.recording);
    return profiler;
  }

  /**
   * Waits for the work that is queued, stops recording, and writes the trace.
   *
   * @throws UncheckedIOException if it cannot be written; closing again tries again
   */
  @Override
  public synchronized void close() {
    if (closed) {
      return;
    }
    try {
      Scheduler.get().drainUnlessInsideJob();
    } finally {
      Engine.get().removeListener(recording);
      write();
    }
  }

  private void write() {
    // A channel refuses an interrupted thread, and the trace of a cancelled run is still wanted.
    boolean interrupted = Thread.interrupted();
    try (var draft = new AtomicFile(file)) {
      ChromeTrace.write(recording.snapshot(), Channels.newOutputStream(draft.channel()));
      draft.commit();
      closed = true;
    } catch (IOException e) {
      throw FileErrors.cannot("write", file, e);
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
