package dev.hadron.profiler.internal.startup;

import dev.hadron.internal.base.Settings;
import dev.hadron.internal.engine.Startup;
import dev.hadron.profiler.Monitoring;
import dev.hadron.profiler.Profiler;
import dev.hadron.profiler.ProfilerOptions;
import dev.hadron.profiler.internal.trace.Exit;
import dev.hadron.profiler.internal.trace.Outputs;
import java.nio.file.Path;
import java.util.Optional;

/**
 * Starts what {@code hadron.profile}, {@code hadron.profile.report} and {@code hadron.monitor} ask
 * for.
 */
public final class FromProperties implements Startup {
  /** For {@link java.util.ServiceLoader}. */
  public FromProperties() {}

  @Override
  public void run() {
    Optional<Path> trace = writableFile("hadron.profile");
    Optional<Path> report = writableFile("hadron.profile.report");
    if (trace.isPresent() || report.isPresent()) {
      reportingFailure(() -> profile(trace, report));
    }
    reportingFailure(
        () -> {
          if (Settings.monitors()) {
            var _ = Monitoring.start();
          }
        });
  }

  /** An open profiler writes its trace at exit by itself. */
  private static void profile(Optional<Path> trace, Optional<Path> report) {
    Profiler profiler =
        Profiler.start(trace.map(ProfilerOptions.of()::file).orElseGet(ProfilerOptions::of));
    report.ifPresent(
        file -> Exit.register(() -> reportingFailure(() -> profiler.writeReport(file))));
  }

  /** Complains now, and not after the run, of a file that cannot be written. */
  private static Optional<Path> writableFile(String key) {
    try {
      return Optional.ofNullable(System.getProperty(key))
          .filter(value -> !value.isBlank())
          .map(Path::of)
          .map(Outputs::requireWritable);
    } catch (RuntimeException e) {
      Exit.complain(e);
      return Optional.empty();
    }
  }

  /** There is no call of the user's to throw from, and the program must go on. */
  private static void reportingFailure(Runnable work) {
    try {
      work.run();
    } catch (RuntimeException e) {
      Exit.complain(e);
    }
  }
}
