package dev.hadron.testing;

import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.Scope;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Assertions;

/**
 * Compares gradients with central differences: at some single elements, which locates a fault, and
 * along random directions, which covers the rest.
 */
final class FiniteDifferences {
  /** Near the cube root of float64's precision, where truncation and rounding errors balance. */
  private static final double STEP = 1e-6;

  /**
   * A gradient may be what is left of terms that cancel. Those are taken to be at least this share
   * of the outputs.
   */
  private static final double CANCELLED = 0.1;

  private static final int ELEMENTS = 8;
  private static final int DIRECTIONS = 2;

  private final Trial trial;
  private final @Nullable Tolerance chosen;
  private final String subject;
  private final Trial.Outcome outcome;
  private final List<NDArray> exactInputs;
  private final SplittableRandom random;
  private final double leastScale;

  FiniteDifferences(Trial trial, @Nullable Tolerance chosen, String subject) {
    this.trial = trial;
    this.chosen = chosen;
    this.subject = subject;
    outcome = trial.run();
    exactInputs =
        trial.inputs().stream()
            .map(input -> input.dtype().isFloating() ? input.detach().asType(DType.FLOAT64) : input)
            .toList();
    random = new SplittableRandom(trial.seed());
    leastScale =
        CANCELLED
            * outcome.outputs().stream()
                .filter(output -> output.dtype().isFloating())
                .mapToDouble(output -> largest(output.toDoubleArray()))
                .reduce(0, Math::max);
  }

  private static double largest(double[] values) {
    return Arrays.stream(values).map(Math::abs).filter(Double::isFinite).reduce(0, Math::max);
  }

  void check() {
    if (outcome.gradients().isEmpty()
        || outcome.outputs().stream().noneMatch(output -> output.dtype().isFloating())) {
      Assertions.fail(
          "There is no gradient to check: that needs a floating-point input and a floating-point"
              + " output.");
    }
    outcome.gradients().forEach(this::check);
  }

  private void check(int input, NDArray gradientArray) {
    double[] gradient = gradientArray.toDoubleArray();
    int size = gradient.length;
    if (size == 0) {
      return;
    }
    double largest = largest(gradient);
    for (int element :
        IntStream.concat(IntStream.of(0, size - 1), random.ints(0, size))
            .distinct()
            .limit(Math.min(size, ELEMENTS))
            .sorted()
            .toArray()) {
      double[] direction = new double[size];
      direction[element] = 1;
      compare(
          input,
          direction,
          gradient[element],
          largest,
          "at " + ArrayAssertions.coordinates(gradientArray.shape(), element));
    }
    for (int i = 0; size > ELEMENTS && i < DIRECTIONS; i++) {
      double[] direction = random.doubles(size, -1, 1).toArray();
      double[] terms =
          IntStream.range(0, size).mapToDouble(j -> gradient[j] * direction[j]).toArray();
      compare(
          input,
          direction,
          Arrays.stream(terms).sum(),
          Arrays.stream(terms).reduce(0, Math::hypot),
          "along a random direction");
    }
  }

  /**
   * The rounding of a gradient grows with its largest entries, so the absolute tolerance is scaled
   * by those.
   */
  private void compare(int input, double[] direction, double claimed, double scale, String where) {
    Tolerance base = chosen != null ? chosen : defaultTolerance();
    double measured = slope(input, direction);
    if (!(Math.abs(claimed - measured)
            <= base.relative() * Math.abs(measured) + base.absolute() * Math.max(scale, leastScale))
        || !Double.isFinite(claimed + measured)) {
      Assertions.fail(
          subject
              + "input "
              + input
              + " "
              + where
              + " is "
              + claimed
              + ", but finite differences give "
              + measured
              + ". The outputs are weighted at random. Differences are wrong at a kink, or if the"
              + " function rounds its float64 inputs.");
    }
  }

  /** The narrowest dtype among the inputs and outputs limits all of the gradients. */
  private Tolerance defaultTolerance() {
    double error =
        Stream.concat(trial.inputs().stream(), outcome.outputs().stream())
            .mapToDouble(
                array ->
                    switch (array.dtype()) {
                      case BFLOAT16 -> 5e-2;
                      case FLOAT16 -> 1e-2;
                      case FLOAT32 -> 1e-4;
                      default -> 1e-6;
                    })
            .max()
            .orElseThrow();
    return new Tolerance(error, error);
  }

  private double slope(int input, double[] direction) {
    try (var _ = Scope.open()) {
      NDArray step =
          NDArray.of(direction).reshape(exactInputs.get(input).shape().toArray()).mul(STEP);
      List<NDArray> above = outputsAt(input, step);
      List<NDArray> below = outputsAt(input, step.neg());
      double rise = 0;
      for (int i = 0; i < above.size(); i++) {
        if (above.get(i).dtype().isFloating()) {
          double[] high = above.get(i).toDoubleArray();
          double[] low = below.get(i).toDoubleArray();
          double[] weights = outcome.weights().get(i).toDoubleArray();
          rise +=
              IntStream.range(0, high.length)
                  .mapToDouble(j -> high[j] == low[j] ? 0 : (high[j] - low[j]) * weights[j])
                  .sum();
        }
      }
      return rise / (2 * STEP);
    }
  }

  private List<NDArray> outputsAt(int input, NDArray step) {
    var moved = new ArrayList<>(exactInputs);
    moved.set(input, moved.get(input).add(step));
    try {
      return trial.evaluate(Trial.track(moved));
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "Finite differences call the function with float64 inputs, so convert what it captures"
              + " with asType(x.dtype()). "
              + e.getMessage(),
          e);
    }
  }
}
