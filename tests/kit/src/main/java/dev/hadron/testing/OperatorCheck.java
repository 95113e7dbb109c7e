package dev.hadron.testing;

import static java.util.Objects.requireNonNull;

import dev.hadron.Autograd;
import dev.hadron.NDArray;
import dev.hadron.Scope;
import dev.hadron.internal.dispatch.RandomKeys;
import dev.hadron.internal.hybrid.Hybrid;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Assertions;

/**
 * One-line checks of a function on arrays.
 *
 * {@snippet :
 * OperatorCheck.of(NDArray::tanh, x).assertGradients().assertSecondGradients().assertAgreesEverywhere();
 * }
 *
 * <p>The function runs many times, in the caller's training mode and always with the same random
 * numbers. It must not write to its inputs, which the checks leave as they are. Every
 * floating-point input is differentiated; capture those that should not be, and convert them to the
 * inputs' dtype.
 */
public final class OperatorCheck {
  private final Trial trial;
  private final @Nullable Tolerance tolerance;

  private OperatorCheck(Trial trial, @Nullable Tolerance tolerance) {
    this.trial = trial;
    this.tolerance = tolerance;
  }

  /** Returns the checks of a function of one array. */
  public static OperatorCheck of(UnaryOperator<NDArray> function, NDArray x) {
    return of(in -> List.of(function.apply(in.getFirst())), List.of(x));
  }

  /** Returns the checks of a function of two arrays. */
  public static OperatorCheck of(BinaryOperator<NDArray> function, NDArray a, NDArray b) {
    return of(in -> List.of(function.apply(in.get(0), in.get(1))), List.of(a, b));
  }

  /** Returns the checks of a function with any number of inputs and outputs. */
  public static OperatorCheck of(UnaryOperator<List<NDArray>> function, List<NDArray> inputs) {
    return new OperatorCheck(new Trial(function, List.copyOf(inputs), RandomKeys.next()), null);
  }

  /** Returns these checks with one tolerance in place of those that suit each dtype. */
  public OperatorCheck within(Tolerance tolerance) {
    return new OperatorCheck(trial, requireNonNull(tolerance, "tolerance"));
  }

  /**
   * Asserts that the gradients, computed in the inputs' own dtypes, match central differences,
   * which are taken in float64. So the function must also take float64, and the inputs must not lie
   * on a kink.
   */
  public OperatorCheck assertGradients() {
    return checking(() -> new FiniteDifferences(trial, tolerance, "The gradient of ").check());
  }

  /** As {@link #assertGradients}, for the gradients of the gradients. */
  public OperatorCheck assertSecondGradients() {
    return checking(
        () ->
            new FiniteDifferences(trial.ofGradients(), tolerance, "The second gradient of ")
                .check());
  }

  /**
   * Asserts that outputs and gradients are the same eager and hybridized, recorded or not, under
   * each of {@link Setup#all}.
   */
  public OperatorCheck assertAgreesEverywhere() {
    return checking(
        () -> {
          List<Setup> setups = Setup.all();
          Trial.Outcome expected = setups.getFirst().call(trial::run);
          for (Setup setup : setups) {
            try (var _ = Scope.open();
                var hybrid = new Hybrid<>("function", trial.function())) {
              compare(expected, trial, "eager", setup);
              // Twice, since only the first call traces.
              compare(expected, trial.with(hybrid::apply), "hybridized", setup);
              compare(expected, trial.with(hybrid::apply), "hybridized", setup);
            }
          }
        });
  }

  private void compare(Trial.Outcome expected, Trial variant, String mode, Setup setup) {
    String where = mode + ", " + setup + "; against eager, " + Setup.all().getFirst();
    Trial.Outcome actual = setup.call(variant::run);
    compare(expected.outputs(), actual.outputs(), " (" + where + ")");
    compare(expected.outputs(), setup.call(variant::infer), " (not recorded, " + where + ")");
    expected
        .gradients()
        .forEach(
            (input, gradient) ->
                compare(
                    gradient,
                    requireNonNull(actual.gradients().get(input)),
                    "The gradient of input " + input + " (" + where + ")"));
  }

  private void compare(List<NDArray> expected, List<NDArray> actual, String where) {
    Assertions.assertEquals(expected.size(), actual.size(), "The number of outputs" + where);
    IntStream.range(0, expected.size())
        .forEach(i -> compare(expected.get(i), actual.get(i), "Output " + i + where));
  }

  private void compare(NDArray expected, NDArray actual, String what) {
    ArrayAssertions.assertClose(
        expected, actual, tolerance != null ? tolerance : Tolerance.of(expected.dtype()), what);
  }

  private OperatorCheck checking(Runnable check) {
    try (var _ = Scope.open();
        var _ = Autograd.record(Autograd.isTraining())) {
      check.run();
    }
    return this;
  }
}
