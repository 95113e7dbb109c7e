package dev.hadron.suites.autograd;

import static dev.hadron.suites.support.Checks.assertRefused;
import static dev.hadron.suites.support.Checks.assertValues;
import static dev.hadron.testing.ArrayAssertions.assertClose;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.hadron.Autograd;
import dev.hadron.Composite;
import dev.hadron.CustomFunction;
import dev.hadron.DType;
import dev.hadron.Index;
import dev.hadron.NDArray;
import dev.hadron.Operators;
import dev.hadron.Pointwise;
import dev.hadron.Scope;
import dev.hadron.Shape;
import dev.hadron.engine.event.Activity;
import dev.hadron.ops.Nn;
import dev.hadron.ops.Sampling;
import dev.hadron.suites.support.Functions;
import dev.hadron.testing.OperatorCheck;
import dev.hadron.testing.Scoped;
import dev.hadron.testing.Tolerance;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Composites, pointwise formulas and functions with their own backward rule. */
@Scoped
class UserOperatorTest {
  private static final Pointwise SOFT_PLUS =
      Pointwise.of("softPlus", x -> x.relu().add(x.abs().neg().exp().log1p()))
          .withDerivative((x, _) -> x.sigmoid());

  enum Side {
    LEFT,
    RIGHT
  }

  record Shift(Side side, float scale, long places) implements Composite.Unary {
    @Override
    public NDArray define(NDArray x) {
      return x.roll(side == Side.LEFT ? -places : places, 0).mul(NDArray.of(new float[] {scale}));
    }
  }

  /** Gives a times b, and the sine of a. */
  record Pair() implements CustomFunction {
    @Override
    public List<NDArray> forward(List<NDArray> x) {
      return List.of(x.get(0).mul(x.get(1)), x.get(0).sin());
    }

    @Override
    public List<NDArray> backward(List<NDArray> x, List<NDArray> y, List<NDArray> dy) {
      return List.of(
          dy.get(0).mul(x.get(1)).add(dy.get(1).mul(x.get(0).cos())),
          dy.get(0).mul(y.get(0)).div(x.get(1)));
    }
  }

  private record Rule(UnaryOperator<NDArray> value, Function<NDArray, List<NDArray>> gradient)
      implements CustomFunction {
    @Override
    public List<NDArray> forward(List<NDArray> x) {
      return List.of(value.apply(x.getFirst()));
    }

    @Override
    public List<NDArray> backward(List<NDArray> x, List<NDArray> y, List<NDArray> dy) {
      return gradient.apply(dy.getFirst());
    }
  }

  private static NDArray gradientOf(
      UnaryOperator<NDArray> function, boolean hybridized, NDArray x) {
    x.attachGrad();
    try (var block = Functions.block(hybridized, function)) {
      Autograd.record(() -> block.apply(x)).backward();
    }
    return x.grad();
  }

  @Test
  void aPointwiseFormulaIsOneKernelAndUsesItsStatedDerivative() {
    NDArray x = NDArray.of(new float[] {-200, 0, 200});
    assertEquals(1, Functions.activities(Activity.Kind.OPERATOR, () -> SOFT_PLUS.apply(x)).size());
    assertValues(gradientOf(SOFT_PLUS::apply, false, x), 0, 0.5, 1);
    OperatorCheck.of(SOFT_PLUS::apply, NDArray.of(new double[] {-2, 0.1, 3}))
        .assertGradients()
        .assertSecondGradients()
        .assertAgreesEverywhere();
  }

  @Test
  void aPointwiseFormulaRoundsOnceAndBroadcasts() {
    var mean = Pointwise.of("mean", (a, b) -> a.add(b).div(2));
    NDArray large = NDArray.full(Shape.of(2, 1), 60000, DType.FLOAT16);
    assertClose(large.tile(1, 2), mean.apply(large, large.transpose()), Tolerance.EXACT);
    assertRefused(
        IllegalArgumentException.class, () -> mean.apply(large), "mean: takes 2 operands");
    assertRefused(
        IllegalArgumentException.class,
        () -> Pointwise.of("total", x -> x.sum()).apply(large),
        "total: ",
        "(2, 1)");
  }

  @Test
  void aCompositeFollowsTheTrainingModeAndDrawsAnewOnEachCall() {
    Composite.Unary noisy = x -> Nn.dropout(x, 0.5);
    NDArray ones = NDArray.ones(200);
    assertClose(ones, noisy.apply(ones));
    try (var _ = Autograd.trainMode()) {
      assertEquals(1, noisy.apply(ones).ne(noisy.apply(ones)).any().item());
    }
  }

  @Test
  void aCompositeThatCannotBeTracedSaysWhy() {
    NDArray outside = NDArray.ones(2);
    Function<Composite.Unary, Executable> calling = operator -> () -> operator.apply(outside);
    assertRefused(
        IllegalStateException.class,
        calling.apply(x -> x.add(outside)),
        "Composite: ",
        "Pass that array as an input");
    assertRefused(
        IllegalStateException.class,
        calling.apply(x -> x.mul(x.sum().item())),
        "item: ",
        "definition of Composite");
    assertRefused(
        IllegalStateException.class,
        calling.apply(x -> x.get(Index.of(x.gt(0)))),
        "depends on the data");
    assertRefused(
        IllegalArgumentException.class,
        calling.apply(x -> x.sum(3)),
        "Composite: sum: axis 3",
        "float32 (2)");
  }

  @Test
  void aRegisteredRecordTakesItsComponentsAsAttributes() {
    Operators.register("test.shift", Shift.class);
    Operators.register("test.shift", Shift.class);
    Operators.register("test.softPlus", SOFT_PLUS);
    List<NDArray> x = List.of(NDArray.of(new float[] {0, 2, 3}));
    assertValues(
        Operators.invoke("test.shift", Map.of("side", "LEFT", "scale", "0.5", "places", "1"), x)
            .getFirst(),
        1,
        1.5,
        0);
    assertClose(
        Nn.softplus(x.getFirst()), Operators.invoke("test.softPlus", Map.of(), x).getFirst());

    assertRefused(
        IllegalArgumentException.class,
        () -> Operators.invoke("test.shift", Map.of("sides", "LEFT"), x),
        "test.shift: ",
        "Did you mean 'side'?");
    assertRefused(
        IllegalArgumentException.class,
        () -> Operators.register("relu", SOFT_PLUS),
        "already named 'relu'");
    assertRefused(
        IllegalArgumentException.class, () -> Operators.register("a b", SOFT_PLUS), "'a b'");
  }

  @Test
  void aCustomFunctionOfSeveralArraysHasBothOrdersEagerAndHybridized() {
    List<NDArray> inputs =
        List.of(
            Sampling.normal(0, 1, Shape.of(5), DType.FLOAT64),
            Sampling.uniform(1, 2, Shape.of(5), DType.FLOAT64));
    OperatorCheck.of(new Pair()::applyAll, inputs)
        .assertGradients()
        .assertSecondGradients()
        .assertAgreesEverywhere();
    try (var block =
        Functions.block(true, (List<NDArray> x) -> new Pair().applyAll(x).subList(0, 1))) {
      OperatorCheck.of(block::apply, inputs).assertGradients().assertSecondGradients();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theRuleReplacesTheDerivativeAndMayReadOtherArrays(boolean hybridized) {
    NDArray factor = NDArray.of(new float[] {-2, -3});
    var reversal =
        new Rule(x -> x, dy -> List.of(dy.mul(factor).mul(NDArray.of(new float[] {1, 10}))));
    assertValues(gradientOf(x -> reversal.apply(x.mul(2)), hybridized, NDArray.ones(2)), -4, -60);
    assertValues(
        gradientOf(
            x -> new Rule(NDArray::exp, _ -> Collections.singletonList(null)).apply(x),
            hybridized,
            NDArray.ones(2)),
        0,
        0);
    assertRefused(
        IllegalArgumentException.class,
        () ->
            gradientOf(
                new Rule(x -> x, dy -> List.of(dy.sum()))::apply, hybridized, NDArray.ones(2)),
        "Rule: the gradient of input 0",
        "(2)");
    assertRefused(
        IllegalArgumentException.class,
        () -> gradientOf(new Rule(x -> x, _ -> List.of())::apply, hybridized, NDArray.ones(2)),
        "Rule: backward must give one gradient");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aCustomFunctionsResultAndItsRulesGradientAreItsOwn(boolean hybridized) {
    var inPlace =
        new Rule(
            x -> x,
            dy -> {
              try (NDArray factor = NDArray.of(new float[] {Autograd.isTraining() ? -1 : 0})) {
                dy.mulInPlace(factor);
              }
              return List.of(dy);
            });
    NDArray x = NDArray.ones(2);
    try (var block = Functions.block(hybridized, (NDArray v) -> inPlace.apply(v))) {
      block.apply(x).fill(0);
    }
    assertValues(x, 1, 1);
    assertValues(gradientOf(v -> inPlace.apply(v).add(v.mul(3)).sum(), hybridized, x), 2, 2);
  }

  @Test
  void aTracedRuleCannotWriteElsewhere() {
    NDArray total = NDArray.zeros(2);
    var counting =
        new Rule(
            x -> x,
            dy -> {
              total.addInPlace(dy.detach());
              return List.of(dy);
            });
    assertRefused(
        IllegalArgumentException.class,
        () -> gradientOf(counting::apply, true, NDArray.ones(2)),
        "Rule: a traced backward cannot");
  }

  @Test
  void eagerlyACustomFunctionIsPlainJava() {
    var inJava =
        new Rule(
            x -> NDArray.scalar(Math.exp(x.item())), dy -> List.of(NDArray.scalar(dy.item() * 7)));
    assertValues(gradientOf(x -> inJava.apply(x).mul(2), false, NDArray.scalar(0)), 14);
  }

  @Test
  void aCustomFunctionHoldsNothingAfterBackward() {
    NDArray x = NDArray.ones(1000);
    x.attachGrad();
    long before = Functions.liveBytes();
    NDArray loss =
        Scope.call(
            () ->
                Autograd.record(
                    () -> new Pair().applyAll(List.of(x.exp(), x.exp())).getFirst().sum()));
    assertTrue(Functions.liveBytes() > before + 4000);
    loss.backward();
    assertTrue(Functions.liveBytes() < before + 4000);
  }

  @Test
  void anInputThatWasOverwrittenIsAnError() {
    NDArray x = NDArray.ones(2);
    NDArray other = NDArray.ones(2);
    x.attachGrad();
    NDArray y = Autograd.record(() -> new Pair().applyAll(List.of(x, other)).getFirst());
    other.fill(2);
    assertRefused(IllegalStateException.class, y::backward, "Pair", "written in place");
  }
}
