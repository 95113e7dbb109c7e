package dev.hadron.benchmarks;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.hadron.Context;
import dev.hadron.Hadron;
import dev.hadron.HadronException;
import dev.hadron.Memory;
import dev.hadron.engine.Engine;
import dev.hadron.profiler.Profiler;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** The command line of {@code benchmarks/run}. */
@Command(
    name = "benchmarks/run",
    description =
        "Prints one line of JSON for each workload, with the median time of a step in"
            + " milliseconds.")
public final class Benchmarks implements Callable<Integer> {
  private static final int ALTERNATIONS = 10;

  @Parameters(
      paramLabel = "WORKLOAD",
      description = "Any of ${COMPLETION-CANDIDATES}. By default, all but those that generate.")
  List<Workload> workloads = Workload.standard();

  @Option(
      names = "--device",
      paramLabel = "NAME",
      description = "Where to compute: cpu, cpu:N, gpu or gpu:N (default: cpu).")
  String deviceName = "cpu";

  @Option(
      names = "--eager",
      description = "Use neither hybridize nor a Predictor, and report as hadron-eager.")
  boolean eager;

  @Option(
      names = "--seconds",
      paramLabel = "N",
      description = "Time each workload for at least this long (default: 3).")
  int seconds = 3;

  @Option(
      names = "--max-warm-up",
      paramLabel = "N",
      description = "Stop warming up after so many seconds, steady or not (default: 30).")
  int maxWarmUp = 30;

  @Option(
      names = "--profile",
      paramLabel = "FILE",
      description = "Afterwards, write a trace of a second of the last workload.")
  @Nullable Path profile;

  @Option(
      names = "--profiler-cost",
      description =
          "Alternate ten runs without the profiler and ten with it, and report both medians.")
  boolean profilerCost;

  @Option(
      names = "--turns",
      description =
          "For compare.py: after the warm-up, time as many seconds as each line of input says.")
  boolean turns;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  @Spec @Nullable CommandSpec command;

  private Benchmarks() {}

  /** Runs the command. */
  public static void main(String[] args) {
    System.exit(commandLine().execute(args));
  }

  static CommandLine commandLine() {
    return new CommandLine(new Benchmarks());
  }

  @Override
  public Integer call() throws InterruptedException {
    PrintWriter notes = requireNonNull(command).commandLine().getErr();
    Context device;
    try {
      requireValidOptions();
      device = Context.parse(deviceName);
      var _ = Memory.stats(device); // so that it fails once, and not for each workload
    } catch (IllegalArgumentException | HadronException e) {
      notes.println("error: " + e.getMessage());
      return 1;
    }
    notes.println(
        "Running on "
            + (device.isGpu() ? device + ". " + Hadron.describeGpus() : Hadron.describeCpu()));
    var failed = new ArrayList<Workload>();
    for (Workload workload : workloads) {
      try {
        checkAndMeasure(workload, device);
      } catch (IOException | RuntimeException | OutOfMemoryError e) {
        failed.add(workload);
        notes.print(workload + " failed: ");
        e.printStackTrace(notes);
        finishQueuedWork(workload, notes);
      }
    }
    if (!failed.isEmpty()) {
      notes.println("error: these workloads failed: " + failed);
    }
    return failed.isEmpty() ? 0 : 1;
  }

  private void checkAndMeasure(Workload workload, Context device)
      throws IOException, InterruptedException {
    var reference = new Reference(workload);
    try (var trial = new Trial(workload, !eager, device)) {
      reference.check(trial);
      measure(workload, trial::step);
    }
    // Again, since vector loops replace the plain ones only as they get hot.
    try (var trial = new Trial(workload, !eager, device)) {
      reference.check(trial);
    }
  }

  private void requireValidOptions() {
    if (seconds < 0 || maxWarmUp < 0) {
      throw new IllegalArgumentException("--seconds and --max-warm-up cannot be negative");
    }
    if (profile != null
        && !Files.isDirectory(requireNonNullElse(profile.toAbsolutePath().getParent(), profile))) {
      throw new IllegalArgumentException("the folder of " + profile + " does not exist");
    }
  }

  private String peer() {
    return eager ? "hadron-eager" : "hadron";
  }

  /** A failure that is still queued would be thrown in the next workload. */
  private static void finishQueuedWork(Workload workload, PrintWriter notes) {
    try {
      Engine.get().waitAll();
    } catch (HadronException e) {
      notes.println(workload + " left a failed task: " + e.getMessage());
    }
    notes.flush();
  }

  private void measure(Workload workload, Runnable step) throws IOException {
    System.err.printf(
        Locale.ROOT,
        "%s: warmed up for %.1f s%n",
        workload,
        (double) Stopwatch.warmUp(step, Duration.ofSeconds(maxWarmUp)).toMillis() / 1e3);
    if (profilerCost) {
      compareWithProfiler(workload, step);
    } else if (turns) {
      takeTurns(workload, step);
    } else {
      report(workload, peer(), Stopwatch.medianMillis(step, Duration.ofSeconds(seconds)));
    }
    peakMemory()
        .ifPresent(peak -> System.err.println(workload + ": peak resident memory so far " + peak));
    if (profile != null) {
      try (var _ = Profiler.start(profile)) {
        Stopwatch.medianMillis(step, Duration.ofSeconds(1));
      }
    }
  }

  /** Only Linux tells it. */
  private static Optional<String> peakMemory() throws IOException {
    Path status = Path.of("/proc/self/status");
    if (!Files.exists(status)) {
      return Optional.empty();
    }
    return Files.readAllLines(status).stream()
        .filter(line -> line.startsWith("VmHWM:"))
        .findFirst()
        .map(line -> Long.parseLong(line.replaceAll("\\D", "")) / 1024 + " MiB");
  }

  private void takeTurns(Workload workload, Runnable step) {
    for (String line = IO.readln(); line != null; line = IO.readln()) {
      report(workload, peer(), Stopwatch.ofTurn(step, line));
    }
  }

  private void compareWithProfiler(Workload workload, Runnable step) throws IOException {
    Path trace = Files.createTempFile("hadron-", ".json");
    var without = new ArrayList<Double>();
    var with = new ArrayList<Double>();
    try {
      try (var _ = Profiler.start(trace)) {
        Stopwatch.warmUp(step, Duration.ofSeconds(maxWarmUp));
      }
      for (int run = 0; run < ALTERNATIONS; run++) {
        without.add(Stopwatch.medianMillis(step, Duration.ofSeconds(seconds)));
        try (var _ = Profiler.start(trace)) {
          with.add(Stopwatch.medianMillis(step, Duration.ofSeconds(seconds)));
        }
      }
    } finally {
      Files.delete(trace);
    }
    report(workload, peer(), Stopwatch.median(without));
    report(workload, peer() + "-profiled", Stopwatch.median(with));
  }

  static void report(Object workload, String peer, double millis) {
    System.out.printf(
        Locale.ROOT,
        "{\"workload\": \"%s\", \"peer\": \"%s\", \"ms\": %.3f}%n",
        workload,
        peer,
        millis);
  }
}
