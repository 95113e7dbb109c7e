package dev.hadron.benchmarks;

import dev.hadron.Context;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Prints how many times as long ten times the work takes. The two sizes take turns, so that a
 * shared machine's changing speed affects both alike.
 */
public final class Growth {
  private static final int FACTOR = 10;
  private static final int TURNS = 9;
  private static final Duration TURN = Duration.ofMillis(400);
  private static final Duration WARM_UP = Duration.ofSeconds(10);
  private static final int SHORT_CHAIN = 1000;

  private Growth() {}

  /** Takes no arguments. */
  public static void main(String[] args) {
    chains("tasks", EngineBenchmark::tasks);
    chains("tape", EngineBenchmark::tape);
    chains("graph", EngineBenchmark::graph);
    for (Workload workload :
        List.of(Workload.LENET_TRAIN, Workload.LSTM_TRAIN, Workload.ENCODER_TRAIN)) {
      try (var small = new Trial(workload, true, Context.cpu());
          var large = new Trial(workload, true, Context.cpu(), FACTOR)) {
        compare(workload + " batch", small::step, large::step);
      }
    }
  }

  private static void chains(String name, Consumer<EngineBenchmark> work) {
    var small = new EngineBenchmark();
    var large = new EngineBenchmark();
    small.length = SHORT_CHAIN;
    large.length = FACTOR * SHORT_CHAIN;
    compare(name, () -> work.accept(small), () -> work.accept(large));
  }

  private static void compare(String name, Runnable small, Runnable large) {
    large.run();
    Stopwatch.warmUp(small, WARM_UP);
    List<Double> ratios =
        Stream.generate(() -> Stopwatch.ofTurn(large, TURN) / Stopwatch.ofTurn(small, TURN))
            .limit(TURNS)
            .toList();
    System.out.printf(Locale.ROOT, "%s: %.1f times as long%n", name, Stopwatch.median(ratios));
  }
}
