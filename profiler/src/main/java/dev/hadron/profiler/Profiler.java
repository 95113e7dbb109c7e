package dev.hadron.profiler;

import static java.util.Objects.requireNonNull;

import dev.hadron.HadronException;
import dev.hadron.internal.base.Warnings;
import dev.hadron.internal.engine.Listeners;
import dev.hadron.internal.engine.Scheduler;
import dev.hadron.profiler.internal.record.Category;
import dev.hadron.profiler.internal.record.Recording;
import dev.hadron.profiler.internal.record.Selection.Subject;
import dev.hadron.profiler.internal.report.Findings;
import dev.hadron.profiler.internal.report.Report;
import dev.hadron.profiler.internal.trace.Exit;
import dev.hadron.profiler.internal.trace.Outputs;
import dev.hadron.profiler.internal.trace.TraceFile;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/*
 * Locks: one lock orders the controls and the dumps, and no listener takes it. The engine is waited
 *        for before it is taken, since a task may be using the controls too.
 */
/**
 * Records what the engine does, on every thread.
 *
 * {@snippet :
 * try (var profiler = Profiler.start(Path.of("trace.json"))) {
 *   train();
 *   profiler.writeReport(Path.of("report.html"));
 * }
 * }
 *
 * <p>Any thread may call any method, in any order, also after a stop. Each first waits for the work
 * that is queued, so that this falls on the side of the call where the program has it. Several
 * profilers may run at once. One that is not stopped writes its trace when the JVM exits.
 *
 * <p>A method that writes a file throws {@link UncheckedIOException} if it cannot. The file and the
 * recorded events are then as they were.
 */
public final class Profiler implements AutoCloseable {

  /** Fair, or frequent dumps could keep the controls waiting. */
  private final ReentrantLock lock = new ReentrantLock(true);

  private final Recording recording;
  private ProfilerOptions options;
  private volatile boolean hasRecordedLines;
  private final Map<Path, TraceFile> traces = new HashMap<>();
  private @Nullable TraceFile trace;
  private boolean isListening;

  /** Ends the continuous dump and the duty to dump at exit. It is null after a stop. */
  private @Nullable Runnable duties;

  private Profiler(ProfilerOptions options) {
    this.options = options;
    recording = new Recording(options.selection);
    trace = traceFor(options);
  }

  /** Starts a profiler with the default options. Closing it writes the trace. */
  public static Profiler start(Path traceJson) {
    return start(ProfilerOptions.of().file(traceJson));
  }

  /** Starts a profiler. It throws now, and not after the run, if the trace cannot be written. */
  public static Profiler start(ProfilerOptions options) {
    var profiler = new Profiler(requireNonNull(options, "options"));
    profiler.resume();
    return profiler;
  }

  /** Begins a span on this thread's track, in the category {@code event}. */
  public static Span event(String name) {
    return Span.begin(Category.EVENT, name, true);
  }

  /**
   * Begins a scope, which this thread must close. Its name goes before the block of each operator
   * and allocation that this thread calls for meanwhile, after those of the scopes around it.
   */
  public static Span scope(String name) {
    return Span.beginScope(name);
  }

  /** Stops recording until {@link #resume}. */
  public void pause() {
    control(() -> listen(false));
  }

  /** Records again, after a pause or a stop, and adds to what it has. */
  public void resume() {
    control(
        () -> {
          listen(true);
          if (duties == null) {
            takeDuties();
          }
        });
  }

  /** Adds the events since the last dump to the trace, if there is one. */
  public void dump() {
    control(this::write);
  }

  /**
   * Changes the options. With another file, the events so far are dumped to the old one; or, if
   * that cannot be written, they go to the new one.
   */
  public void configure(ProfilerOptions other) {
    requireNonNull(other, "options");
    control(
        () -> {
          if (!Objects.equals(other.file, options.file)) {
            switchTrace(traceFor(other));
          }
          options = other;
          recording.select(other.selection);
          if (isListening) {
            recording.surveyMemory();
          }
          if (duties != null) {
            dropDuties();
            takeDuties();
          }
        });
  }

  /** Stops recording, ends the continuous dump, and dumps. Its results can still be read. */
  public void stop() {
    control(
        () -> {
          listen(false);
          dropDuties();
          write();
        });
  }

  /** The same as {@link #stop}. */
  @Override
  public void close() {
    stop();
  }

  /** Returns the totals since the start or the last reset. */
  public Aggregates aggregates() {
    awaitQueuedWork();
    return new Aggregates(recording.statistics(false));
  }

  /** Returns the totals and, in the same moment, starts them and the findings afresh. */
  public Aggregates resetAggregates() {
    awaitQueuedWork();
    return new Aggregates(recording.statistics(true));
  }

  /** Returns what is known of the allocations. */
  public MemoryProfile memory() {
    awaitQueuedWork();
    return new MemoryProfile(recording.memory(), hasRecordedLines);
  }

  /** Returns sentences on what cost time and what to do about it, the dearest first. */
  public List<String> findings() {
    awaitQueuedWork();
    return Findings.of(recording.statistics(false));
  }

  /**
   * Writes one page of HTML, with the findings, the times by block and by operator, and the memory.
   */
  public void writeReport(Path html) {
    requireNonNull(html, "html");
    awaitQueuedWork();
    Outputs.write(html, Report.of(recording.statistics(false), recording.memory()));
  }

  private void listen(boolean on) {
    if (on && !isListening) {
      Listeners.add(recording);
      recording.begin();
      recording.surveyMemory();
    } else if (!on && isListening) {
      Listeners.remove(recording);
      recording.end();
    }
    isListening = on;
  }

  private void write() {
    if (trace != null) {
      trace.append(recording.buffer(), options.period != null);
    }
  }

  private @Nullable TraceFile traceFor(ProfilerOptions wanted) {
    return wanted.file == null ? null : traces.computeIfAbsent(wanted.file, TraceFile::new);
  }

  private void switchTrace(@Nullable TraceFile next) {
    try {
      write();
    } catch (UncheckedIOException e) {
      if (next == null) {
        throw e;
      }
      Warnings.log(Profiler.class, "{}. Its last events go to {}", e.getMessage(), next.path());
    }
    trace = next;
  }

  private void takeDuties() {
    hasRecordedLines |=
        options.selection.has(Subject.MEMORY) && options.selection.has(Subject.LEAKS);
    var ended = new CountDownLatch(1);
    Runnable cancelExit = trace == null ? () -> {} : Exit.register(this::stop);
    duties =
        () -> {
          ended.countDown();
          cancelExit.run();
        };
    Duration period = options.period;
    if (period != null) {
      Thread.ofPlatform().daemon().name("hadron-profiler").start(() -> dumpUntil(ended, period));
    }
  }

  private void dropDuties() {
    if (duties != null) {
      duties.run();
      duties = null;
    }
  }

  /** After a failure the events wait, for a later dump or for a call that can throw. */
  private void dumpUntil(CountDownLatch ended, Duration period) {
    boolean hasWarned = false;
    try {
      while (!ended.await(TimeUnit.NANOSECONDS.convert(period), TimeUnit.NANOSECONDS)) {
        lock.lock();
        try {
          if (ended.getCount() > 0) {
            write();
          }
        } catch (UncheckedIOException e) {
          if (!hasWarned) {
            Warnings.log(Profiler.class, "The continuous dump failed: {}", e.getMessage());
          }
          hasWarned = true;
        } finally {
          lock.unlock();
        }
      }
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
  }

  private void control(Runnable change) {
    awaitQueuedWork();
    lock.lock();
    try {
      change.run();
    } finally {
      lock.unlock();
    }
  }

  /** An interrupted thread does not wait, and still gets its profile. */
  private static void awaitQueuedWork() {
    try {
      if (!Exit.isExiting()) {
        Scheduler.get().drainUnlessInsideJob();
      }
    } catch (HadronException e) {
      if (!Thread.currentThread().isInterrupted()) {
        throw e;
      }
    }
  }
}
