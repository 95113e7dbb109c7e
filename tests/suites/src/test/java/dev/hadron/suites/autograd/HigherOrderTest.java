package dev.hadron.suites.autograd;

import static dev.hadron.suites.support.Checks.assertRefused;
import static dev.hadron.suites.support.Checks.assertValues;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.hadron.Autograd;
import dev.hadron.GradientMode;
import dev.hadron.NDArray;
import dev.hadron.NDArrays;
import dev.hadron.Scope;
import dev.hadron.engine.event.Activity;
import dev.hadron.ops.Nn;
import dev.hadron.suites.support.Functions;
import dev.hadron.testing.EverySetup;
import dev.hadron.testing.Scoped;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code Autograd.grad}, retained tapes, and derivatives of zero. */
@Scoped
class HigherOrderTest {
  private static NDArray variable(float... values) {
    NDArray x = NDArray.of(values);
    x.attachGrad();
    return x;
  }

  @EverySetup
  void aCubeHasThreeDerivativesAndThenZeros() {
    NDArray x = variable(1, 2, 3);
    for (boolean hybridized : List.of(false, true)) {
      try (var cube = Functions.block(hybridized, (NDArray v) -> v.mul(v).mul(v));
          var _ = Autograd.record()) {
        List<NDArray> orders =
            Stream.iterate(cube.apply(x), y -> Autograd.grad(y, x)).limit(6).toList();
        assertValues(orders.get(1), 3, 12, 27);
        assertValues(orders.get(2), 6, 12, 18);
        assertValues(orders.get(3), 6, 6, 6);
        assertValues(orders.get(5), 0, 0, 0);
      }
    }
    assertValues(x.grad(), 0, 0, 0);
  }

  @Test
  void theSecondDerivativeOfALineReplacesTheStoredGradientWithZeros() {
    NDArray x = variable(1, 2);
    x.grad().fill(9);
    Autograd.record(() -> Autograd.grad(x.add(1), x)).backward();
    assertValues(x.grad(), 0, 0);
  }

  @Test
  void aDerivativeOfZeroIsStoredButAnUnusedArgumentIsLeftAlone() {
    for (boolean hybridized : List.of(false, true)) {
      List<NDArray> arguments = List.of(variable(1.5f), variable(2), variable(3));
      arguments.forEach(argument -> argument.grad().fill(9));
      try (var block =
          Functions.block(
              hybridized, (List<NDArray> x) -> x.get(0).sqrt().floor().add(x.get(1).detach()))) {
        Autograd.record(() -> block.apply(arguments)).backward();
      }
      assertValues(NDArrays.concat(arguments.stream().map(NDArray::grad).toList(), 0), 0, 9, 9);
    }
  }

  @Test
  void gradReachesIntermediatesAndLeavesTheTapeForBackward() {
    NDArray x = variable(1, 2);
    NDArray unused = variable(5);
    NDArray u = Autograd.record(() -> x.mul(3));
    NDArray y = Autograd.record(() -> u.square().add(u));
    List<NDArray> gradients =
        Autograd.grad(
            List.of(y), List.of(NDArray.of(new float[] {1, 10})), List.of(u, x, unused, x));
    assertValues(gradients.get(0), 7, 130);
    assertValues(gradients.get(2), 0);
    gradients.get(1).fill(0);
    assertValues(gradients.get(3), 21, 390);
    assertRefused(IllegalStateException.class, gradients.get(3)::backward, "nothing was recorded");
    y.backward();
    assertValues(x.grad(), 21, 39);
  }

  @Test
  void aGradientPenaltyTrainsTheWeights() {
    NDArray w = variable(3);
    NDArray x = variable(2);
    try (var _ = Autograd.record()) {
      Autograd.grad(w.mul(x.square()), x).square().backward(); // (2 w x)^2
    }
    assertValues(w.grad(), 96);
    assertValues(x.grad(), 144);
  }

  @Test
  void aRetainedTapeServesFurtherPassesUntilOneFreesIt() {
    NDArray x = NDArray.of(new float[] {1, 2});
    x.attachGrad(GradientMode.ADD);
    NDArray y = Autograd.record(x::square);
    Autograd.backwardRetaining(List.of(y), List.of());
    y.backward();
    assertValues(x.grad(), 4, 8);
    assertRefused(IllegalStateException.class, y::backward, "backwardRetaining");
  }

  @Test
  void recordedPassesHoldNothingOnceTheirResultsAreClosed() {
    NDArray x = variable(new float[1000]);
    long before = Functions.liveBytes();
    try (var _ = Scope.open();
        var _ = Autograd.record()) {
      Autograd.grad(Autograd.grad(x.exp().sin(), x), x);
    }
    assertEquals(before, Functions.liveBytes());
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theGradientsOfManyRowsFillOneWholeArrayNotOneEach(boolean hybridized) {
    NDArray x = variable(new float[50 * 7]);
    try (var block =
        Functions.block(
            hybridized,
            (NDArray v) ->
                v.split(50, 0).stream()
                    .reduce(v.slice(0, 3, 10).mul(2), NDArray::add)
                    .sum()
                    .add(v.get(0)))) {
      NDArray y = Autograd.record(() -> block.apply(x));
      assertTrue(
          Functions.activities(Activity.Kind.OPERATOR, y::backward).stream()
                  .filter(
                      kernel -> String.valueOf(kernel.details().get("outputs")).contains("(350)"))
                  .count()
              <= 2);
    }
    assertValues(x.grad().slice(0, 0, 11), 2, 1, 1, 3, 3, 3, 3, 3, 3, 3, 1);
  }

  @Test
  void softplusHasAFiniteSecondDerivativeEverywhere() {
    NDArray x = variable(-1000, 0, 1000);
    assertValues(
        Autograd.record(() -> Autograd.grad(Autograd.grad(Nn.softplus(x), x), x)), 0, 0.25, 0);
  }

  @Test
  void aHybridizedBlockCannotStartAPass() {
    try (var block = Functions.block(true, (NDArray x) -> Autograd.grad(x.exp(), x))) {
      assertRefused(
          IllegalStateException.class, () -> block.apply(variable(1)), "grad: ", "Call it outside");
    }
  }

  @Test
  void aVariableMustBeOnTheTape() {
    NDArray y = Autograd.record(variable(1)::exp);
    assertRefused(
        IllegalStateException.class,
        () -> Autograd.grad(y, NDArray.ones(1)),
        "grad: ",
        "attachGrad");
  }
}
