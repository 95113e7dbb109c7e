package dev.hadron.profiler;

import static java.util.Objects.requireNonNull;

import dev.hadron.profiler.internal.record.Selection;
import dev.hadron.profiler.internal.record.Selection.Subject;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumSet;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link Profiler} records, and where. Immutable: each setting returns new options. By
 * default all but {@link #leaks} is on.
 */
public final class ProfilerOptions {
  private static final int DEFAULT_MAX_EVENTS = 500_000;
  private static final Duration MIN_PERIOD = Duration.ofMillis(1);

  final @Nullable Path file;
  final Selection selection;
  final @Nullable Duration period;

  private ProfilerOptions(@Nullable Path file, Selection selection, @Nullable Duration period) {
    this.file = file;
    this.selection = selection;
    this.period = period;
  }

  /** Returns options for aggregates, memory and the report, with no trace. */
  public static ProfilerOptions of() {
    return new ProfilerOptions(
        null,
        new Selection(
            EnumSet.complementOf(EnumSet.of(Subject.TRACE, Subject.LEAKS)), DEFAULT_MAX_EVENTS),
        null);
  }

  /** Has a trace written too, in this file. */
  public ProfilerOptions file(Path traceJson) {
    return new ProfilerOptions(
        requireNonNull(traceJson, "traceJson").toAbsolutePath().normalize(),
        selection.with(Subject.TRACE, true),
        period);
  }

  /**
   * Chooses whether to record eager operators, copies between devices and your own engine tasks.
   */
  public ProfilerOptions imperative(boolean on) {
    return with(Subject.IMPERATIVE, on);
  }

  /**
   * Chooses whether to record the operators of hybridized blocks, symbols and predictors, and the
   * trainer's step.
   */
  public ProfilerOptions graphs(boolean on) {
    return with(Subject.GRAPHS, on);
  }

  /**
   * Chooses whether to record calls on your threads, such as {@code forward}, {@code compile} and
   * waits.
   */
  public ProfilerOptions apiCalls(boolean on) {
    return with(Subject.API_CALLS, on);
  }

  /** Chooses whether to record allocations. */
  public ProfilerOptions memory(boolean on) {
    return with(Subject.MEMORY, on);
  }

  /**
   * Chooses whether recorded allocations note the line that made them, for {@link
   * MemoryProfile#leaks}. Each then costs some microseconds.
   */
  public ProfilerOptions leaks(boolean on) {
    return with(Subject.LEAKS, on);
  }

  /** Chooses whether to keep the totals behind {@link Aggregates}, the findings and the report. */
  public ProfilerOptions aggregates(boolean on) {
    return with(Subject.AGGREGATES, on);
  }

  /** Makes a background thread dump the trace, with this pause between dumps. */
  public ProfilerOptions dumpEvery(Duration period) {
    if (file == null) {
      throw new IllegalStateException("dumpEvery: there is no trace to dump. Set its file first.");
    } else if (period.compareTo(MIN_PERIOD) < 0) {
      throw new IllegalArgumentException(
          "dumpEvery: the period must be at least a millisecond, but it is " + period);
    }
    return new ProfilerOptions(file, selection, period);
  }

  /**
   * Sets how many events may wait for a dump, and how many freed allocations are listed: 500,000 by
   * default. The rest are only counted.
   */
  public ProfilerOptions maxEvents(int count) {
    if (count < 1) {
      throw new IllegalArgumentException(
          "maxEvents: the count must be at least 1, but it is " + count);
    }
    return new ProfilerOptions(file, new Selection(selection.subjects(), count), period);
  }

  private ProfilerOptions with(Subject subject, boolean on) {
    return new ProfilerOptions(file, selection.with(subject, on), period);
  }
}
