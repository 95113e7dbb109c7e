package dev.hadron.benchmarks;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Times a step: warms it up until its time is steady, then takes a median. */
final class Stopwatch {
  private static final Duration WINDOW = Duration.ofSeconds(1);

  private static final int STEADY_WINDOWS = 5;
  private static final double NOTABLE_GAIN = 0.97;
  private static final int MIN_STEPS = 5;

  private Stopwatch() {}

  /**
   * Runs the step until several windows in a row bring no notable gain, and returns how long that
   * took.
   */
  static Duration warmUp(Runnable step, Duration atMost) {
    long start = System.nanoTime();
    double best = Double.POSITIVE_INFINITY;
    for (int steady = 0;
        steady < STEADY_WINDOWS && System.nanoTime() - start < atMost.toNanos(); ) {
      double median = medianMillis(step, WINDOW);
      steady = median < best * NOTABLE_GAIN ? 0 : steady + 1;
      best = Math.min(best, median);
    }
    return Duration.ofNanos(System.nanoTime() - start);
  }

  static double medianMillis(Runnable step, Duration atLeast) {
    return medianMillis(step, atLeast, MIN_STEPS);
  }

  /** The median of a turn that a script has asked for, which may be a single step. */
  static double ofTurn(Runnable step, String seconds) {
    return ofTurn(step, Duration.ofMillis(Math.round(1000 * Double.parseDouble(seconds))));
  }

  static double ofTurn(Runnable step, Duration length) {
    return medianMillis(step, length, 1);
  }

  private static double medianMillis(Runnable step, Duration atLeast, int minSteps) {
    var times = new ArrayList<Double>();
    long begin = System.nanoTime();
    while (times.size() < minSteps || System.nanoTime() - begin < atLeast.toNanos()) {
      long start = System.nanoTime();
      step.run();
      times.add((double) (System.nanoTime() - start) / 1e6);
    }
    return median(times);
  }

  static double median(List<Double> values) {
    List<Double> sorted = values.stream().sorted().toList();
    return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
  }
}
