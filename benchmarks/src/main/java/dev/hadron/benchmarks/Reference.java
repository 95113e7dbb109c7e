package dev.hadron.benchmarks;

import dev.hadron.Context;
import java.io.IOException;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/**
 * Checks a workload against eager calls of the CPU's portable kernels. Those run in a JVM of their
 * own, so that they leave no mark on the timed one's memory or compiled code.
 */
public final class Reference {
  /** The second step's loss depends on the first's gradients and update. */
  private static final int STEPS = 2;

  /** Of the largest magnitude. */
  private static final double TOLERANCE = 1e-3;

  /** Of the change in a loss, which can be smaller than the tolerance of the loss itself. */
  private static final double CHANGE_TOLERANCE = 0.1;

  private final Workload workload;
  private final double[] expected;

  Reference(Workload workload) throws IOException, InterruptedException {
    this.workload = workload;
    expected = portableResults(workload);
  }

  /** Prints the results of the named workload's first steps. */
  public static void main(String[] args) {
    try (var trial = new Trial(Workload.valueOf(args[0]), false, Context.cpu())) {
      DoubleStream.of(firstResults(trial)).forEach(System.out::println);
    }
  }

  /** Takes the trial's first steps, and throws unless they give the portable results. */
  void check(Trial trial) {
    compare(workload, expected, firstResults(trial));
  }

  static void compare(Workload workload, double[] expected, double[] actual) {
    double allowed = TOLERANCE * DoubleStream.of(expected).map(Math::abs).max().orElseThrow();
    for (int i = 0; i < expected.length; i++) {
      if (!(Math.abs(expected[i] - actual[i]) <= allowed)) {
        throw new IllegalStateException(
            workload + " gives " + actual[i] + " where the portable kernels give " + expected[i]);
      }
    }
    if (expected.length == STEPS) {
      double wanted = expected[1] - expected[0];
      double change = actual[1] - actual[0];
      if (Math.abs(change - wanted) > CHANGE_TOLERANCE * Math.abs(wanted)) {
        throw new IllegalStateException(
            workload
                + "'s update changes the loss by "
                + change
                + " where the portable kernels' does by "
                + wanted);
      }
    }
  }

  private static double[] firstResults(Trial trial) {
    return Stream.generate(trial::sample).limit(STEPS).flatMapToDouble(DoubleStream::of).toArray();
  }

  private static double[] portableResults(Workload workload)
      throws IOException, InterruptedException {
    Process process =
        NewJvm.start(
            List.of("--add-modules=jdk.incubator.vector", "-Dhadron.backends=jvm"),
            Reference.class,
            workload.name());
    try (var lines = process.inputReader()) {
      double[] results = lines.lines().mapToDouble(Double::parseDouble).toArray();
      if (process.waitFor() != 0) {
        throw new IllegalStateException(workload + " failed on the portable kernels");
      }
      return results;
    }
  }
}
