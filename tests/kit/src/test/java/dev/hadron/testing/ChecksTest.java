package dev.hadron.testing;

import static dev.hadron.testing.ArrayAssertions.assertClose;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.hadron.Autograd;
import dev.hadron.CustomFunction;
import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.internal.engine.Scheduler;
import dev.hadron.ops.Nn;
import dev.hadron.ops.Sampling;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.BinaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Each check fails when it should, and says where. */
@Scoped
class ChecksTest {
  /** A sine whose rule is a function of (x, dy). */
  private record Sine(BinaryOperator<NDArray> rule) implements CustomFunction {
    @Override
    public List<NDArray> forward(List<NDArray> x) {
      return List.of(x.getFirst().sin());
    }

    @Override
    public List<NDArray> backward(List<NDArray> x, List<NDArray> y, List<NDArray> dy) {
      return List.of(rule.apply(x.getFirst(), dy.getFirst()));
    }
  }

  private static void assertFails(Runnable check, String... parts) {
    String message = assertThrows(AssertionError.class, check::run).getMessage();
    Stream.of(parts).forEach(part -> assertTrue(message.contains(part), message));
  }

  @Test
  void assertCloseShowsTheWorstElement() {
    NDArray expected = NDArray.of(new float[][] {{1000, 1}, {0, 0.1f}});
    assertClose(expected, expected.add(5e-6));
    assertFails(
        () -> assertClose(expected, NDArray.of(new float[][] {{1001, 1}, {0, 0.2f}})),
        "2 of 4 elements",
        "[1, 1]: expected 0.1, but was 0.2");
    assertFails(
        () ->
            assertClose(
                expected, expected.add(NDArray.of(new float[] {1, 5})), Tolerance.EXACT, "Sums"),
        "Sums: 4 of 4",
        ", 1]");
    assertFails(
        () -> assertClose(expected, expected.flatten()),
        "expected float32 (2, 2), but was float32 (4)");
    assertFails(() -> assertClose(expected, expected.asType(DType.FLOAT64)), "but was float64");
  }

  @Test
  void toleranceFollowsTheDtype() {
    BiConsumer<DType, Double> compare =
        (dtype, other) -> assertClose(NDArray.scalar(1, dtype), NDArray.scalar(other, dtype));
    compare.accept(DType.FLOAT16, 1.005);
    assertFails(() -> compare.accept(DType.FLOAT32, 1.005));
    compare.accept(DType.FLOAT32, 1.00005);
    assertFails(() -> compare.accept(DType.FLOAT64, 1.00005));
    assertFails(
        () ->
            assertClose(
                NDArray.of(new long[] {Long.MAX_VALUE}),
                NDArray.of(new long[] {Long.MAX_VALUE - 1})),
        "9223372036854775806");
    assertThrows(IllegalArgumentException.class, () -> new Tolerance(Double.NaN, 0));
  }

  @Test
  void nanAndInfinitiesMatchOnlyThemselves() {
    NDArray odd =
        NDArray.of(
            new double[] {Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, 0});
    assertClose(odd, odd.copy());
    IntStream.range(1, 4)
        .forEach(
            shift ->
                assertFails(
                    () -> assertClose(odd, odd.roll(shift, 0), new Tolerance(1, 1)), "4 of 4"));
  }

  @ParameterizedTest
  @EnumSource(names = {"FLOAT64", "FLOAT32", "FLOAT16", "BFLOAT16"})
  void aRightOperatorPassesEveryCheckAndItsInputIsLeftAlone(DType dtype) {
    NDArray x = Sampling.normal(0, 1, Shape.of(3, 9), dtype);
    x.attachGrad();
    try (var _ = Autograd.trainMode()) {
      OperatorCheck.of(v -> Nn.dropout(v.tanh(), 0.5), x)
          .assertGradients()
          .assertSecondGradients()
          .assertAgreesEverywhere();
    }
    assertClose(x.zerosLike(), x.grad());
  }

  @Test
  void oneWrongElementAmongManyIsFound() {
    NDArray x = NDArray.ones(500);
    var sine = new Sine((v, dy) -> v.cos().mul(dy).add(NDArray.arange(500).eq(123)));
    assertFails(
        OperatorCheck.of(sine::apply, x)::assertGradients,
        "The gradient of input 0",
        "finite differences give");
    assertFails(
        OperatorCheck.of(new Sine((v, _) -> v.mul(Double.NaN))::apply, x)::assertGradients,
        "at [",
        "is NaN");
    assertFails(OperatorCheck.of(v -> v.detach().sin(), x)::assertGradients, "is 0.0");
    assertFails(OperatorCheck.of(v -> v.argmax(0), x)::assertGradients, "no gradient to check");
  }

  @ParameterizedTest
  @EnumSource(names = {"FLOAT64", "FLOAT32", "FLOAT16", "BFLOAT16"})
  void aWrongGradientIsFoundHoweverSmallItIsOrIfItIsTheLast(DType dtype) {
    NDArray x = Sampling.normal(0, 1, Shape.of(1025), dtype);
    assertFails(OperatorCheck.of(v -> v.detach().mean(), x)::assertGradients);
    assertFails(OperatorCheck.of(v -> v.detach().mul(1e-4), x)::assertGradients);
    var sine = new Sine((v, dy) -> v.cos().mul(dy).add(NDArray.arange(1025).eq(1024)));
    assertFails(OperatorCheck.of(sine::apply, x)::assertGradients, "at [1024]");
  }

  @Test
  void aRuleThatTreatsItsInputAsConstantFailsOnlyAtSecondOrder() {
    var check =
        OperatorCheck.of(new Sine((v, dy) -> v.detach().cos().mul(dy))::apply, NDArray.ones(3))
            .assertGradients();
    assertFails(check::assertSecondGradients, "The second gradient of input 0");
  }

  @Test
  void aFunctionThatRefusesFloat64IsToldWhyItGotThat() {
    var check = OperatorCheck.of(x -> Nn.linear(x, NDArray.ones(1, 2), null), NDArray.ones(2));
    assertTrue(
        assertThrows(IllegalArgumentException.class, check::assertGradients)
            .getMessage()
            .contains("float64 inputs"));
  }

  @Test
  void aDifferenceBetweenModesOrEnginesIsNamed() {
    NDArray x = NDArray.ones(2);
    assertFails(
        OperatorCheck.of(v -> v.add(v.toString().contains("traced") ? 1 : 0), x)
            ::assertAgreesEverywhere,
        "Output 0 (hybridized, threaded engine, jvm");
    assertFails(
        OperatorCheck.of(v -> v.add(Autograd.isRecording() ? 0 : 1), x)::assertAgreesEverywhere,
        "Output 0 (not recorded, eager");
    var sine = new Sine((_, dy) -> dy.mul(Scheduler.get().isNaive() ? 2 : 1));
    assertFails(
        OperatorCheck.of(sine::apply, x)::assertAgreesEverywhere,
        "The gradient of input 0 (eager, naive engine, jvm");
  }
}
