package dev.hadron.suites.array;

import static dev.hadron.suites.support.Checks.assertNear;
import static dev.hadron.suites.support.Checks.assertRefused;
import static dev.hadron.suites.support.Checks.assertShape;
import static dev.hadron.suites.support.Checks.assertValues;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.hadron.Context;
import dev.hadron.DType;
import dev.hadron.HadronException;
import dev.hadron.NDArray;
import dev.hadron.NDArrays;
import dev.hadron.Shape;
import dev.hadron.ops.Sampling;
import dev.hadron.testing.EverySetup;
import dev.hadron.testing.Scoped;
import dev.hadron.testing.Setup;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleUnaryOperator;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Scoped
class NDArrayTest {
  private static NDArray grid() {
    return NDArray.arange(12).asType(DType.FLOAT32).reshape(3, 4);
  }

  @ParameterizedTest
  @CsvSource({
    "FLOAT16, FLOAT32, FLOAT32",
    "FLOAT16, BFLOAT16, FLOAT32",
    "FLOAT32, FLOAT64, FLOAT64",
    "INT64, FLOAT16, FLOAT16",
    "INT8, UINT8, INT32",
    "UINT8, INT32, INT32",
    "INT32, INT64, INT64",
    "BOOL, INT8, INT8"
  })
  void dtypesPromote(DType a, DType b, DType result) {
    NDArray left = NDArray.ones(Shape.of(1), a);
    NDArray right = NDArray.ones(Shape.of(1), b);
    assertEquals(
        List.of(result, result), List.of(left.add(right).dtype(), right.add(left).dtype()));
    assertValues(left.add(right), 2);
  }

  @Test
  void aJavaNumberDoesNotWidenAnArray() {
    NDArray small = NDArray.of(new byte[] {100, -7});
    assertEquals(
        List.of(DType.INT8, DType.FLOAT32, DType.FLOAT32, DType.FLOAT16),
        Stream.of(small.add(1), small.add(0.5), small.div(2), small.asType(DType.FLOAT16).mul(2.5))
            .map(NDArray::dtype)
            .toList());
    assertValues(small.add(100), -56, 93);
    assertValues(small.div(2), 50, -3.5);
    assertArrayEquals(
        new long[] {Long.MAX_VALUE},
        NDArray.of(new long[] {Long.MAX_VALUE - 1}).add(1).toLongArray());
  }

  @Test
  void comparisonsWithWholeNumbersAreExact() {
    long large = (1L << 53) + 1;
    assertValues(NDArray.of(new long[] {large, large - 1}).eq(large), 1, 0);
    assertValues(NDArray.of(new byte[] {1}).lt(1000), 1);
  }

  @Test
  void conversionsRoundTruncateAndWrap() {
    NDArray x = NDArray.of(new double[] {2.7, -2.7, 300, 0, Double.NaN});
    assertValues(x.asType(DType.INT32), 2, -2, 300, 0, 0);
    assertValues(x.asType(DType.UINT8), 2, 254, 44, 0, 0);
    assertValues(x.asType(DType.BOOL), 1, 1, 1, 0, 1);
    assertValues(
        NDArray.of(new double[] {2049, 2049.00001, 65520}).asType(DType.FLOAT16),
        2048,
        2050,
        Double.POSITIVE_INFINITY);
    assertValues(
        NDArray.of(new float[] {257, 259, Float.NaN}).asType(DType.BFLOAT16), 256, 260, Double.NaN);
  }

  @ParameterizedTest
  @CsvSource({"FLOAT64, 1e-14", "FLOAT32, 1e-6", "FLOAT16, 1e-3", "BFLOAT16, 8e-3"})
  void functionsAgreeWithJavasToTheirDtypesPrecision(DType dtype, double tolerance) {
    Map<UnaryOperator<NDArray>, DoubleUnaryOperator> functions =
        Map.of(
            NDArray::sqrt,
            Math::sqrt,
            NDArray::exp,
            Math::exp,
            NDArray::log,
            Math::log,
            NDArray::log1p,
            Math::log1p,
            NDArray::sin,
            Math::sin,
            NDArray::cos,
            Math::cos,
            NDArray::tanh,
            Math::tanh,
            x -> x.pow(1.5),
            x -> Math.pow(x, 1.5),
            x -> x.sub(x.meanKeepingAxes(0)).abs(),
            x -> Math.abs(x - 1));
    double[] values = {0.25, 0.5, 1, 2.25};
    functions.forEach(
        (function, exact) -> {
          NDArray result = function.apply(NDArray.of(values).asType(dtype));
          assertEquals(dtype, result.dtype());
          assertNear(
              NDArray.of(Arrays.stream(values).map(exact).toArray()),
              result,
              tolerance,
              dtype.toString());
        });
  }

  @Test
  void nanWinsExtremesAndSortsLast() {
    NDArray x = NDArray.of(new float[] {1, Float.NaN, -1});
    assertValues(NDArrays.stack(List.of(x.max(), x.min()), 0), Double.NaN, Double.NaN);
    assertValues(x.maximum(0), 1, Double.NaN, 0);
    assertValues(NDArray.zeros(3).minimum(x), 0, Double.NaN, -1);
    assertValues(x.relu(), 1, Double.NaN, 0);
    assertValues(x.argmin(0), 1);
    assertValues(x.sort(0), -1, 1, Double.NaN);
  }

  @Test
  void slicesFollowPython() {
    NDArray x = NDArray.arange(6);
    assertValues(x.slice(0, -4, 100), 2, 3, 4, 5);
    assertValues(x.slice(0, 4, 0, -2), 4, 2);
    assertValues(x.slice(0, 100, -100, -3), 5, 2);
    assertValues(x.slice(0, 1, 6, Long.MAX_VALUE), 1);
    assertShape(x.slice(0, 4, 2), 0);
    assertValues(grid().get(-1, 1), 9);
    assertValues(grid().takeAlongAxis(NDArray.of(new int[] {-1, 0, 2}, 3, 1), 1), 3, 4, 10);
  }

  @EverySetup
  void writesShowThroughViewsAndHappenInProgramOrder() {
    NDArray x = grid();
    NDArray before = x.add(0);
    x.transpose().get(1).fill(-1);
    x.get(2).addInPlace(NDArray.of(new int[] {100}));
    x.get(0).divInPlace(2);
    assertValues(x, 0, -0.5, 1, 1.5, 4, -1, 6, 7, 108, 99, 110, 111);
    assertNear(grid(), before, 0, "an earlier result");
  }

  @EverySetup
  void anOverlappingSourceIsReadBeforeItIsWritten() {
    NDArray x = NDArray.arange(5000);
    x.slice(0, 1, 5000).assign(x.slice(0, 0, 4999));
    assertArrayEquals(
        LongStream.range(0, 5000).map(i -> Math.max(0, i - 1)).toArray(), x.toLongArray());
    NDArray y = NDArray.arange(5000);
    y.addInPlace(y.flip(0));
    assertValues(y.ne(4999).sum(), 0);
  }

  @Test
  void aWrongCallNamesTheOperatorTheRuleAndTheValues() {
    NDArray x = grid();
    Class<IllegalArgumentException> wrong = IllegalArgumentException.class;
    assertRefused(
        wrong,
        () -> NDArray.ones(3).div(NDArray.ones(0)),
        "div: shapes (3) and (0) do not broadcast");
    assertRefused(wrong, () -> x.matmul(x), "matmul: ", "as many columns", "(3, 4) and (3, 4)");
    assertRefused(
        wrong, () -> x.reshape(5, 2), "reshape: (3, 4) has 12 elements, but (5, 2) has 10");
    assertRefused(wrong, () -> x.reshape(5, -1), "reshape: ", "[5, -1]");
    assertRefused(wrong, () -> x.sum(2), "sum: axis 2 is out of range for shape (3, 4)");
    assertRefused(wrong, () -> x.mean(1, -1), "mean: ", "twice");
    assertRefused(wrong, () -> x.permute(0), "permute: ", "each axis of (3, 4)");
    assertRefused(wrong, () -> x.get(3), "get: index [3] is out of range");
    assertRefused(wrong, () -> NDArray.zeros(0).max(), "max: needs at least one element");
    assertRefused(wrong, () -> NDArrays.concat(List.of(x, x.transpose()), 0), "concat: ", "(4, 3)");
    assertRefused(
        wrong,
        () -> NDArray.of(new float[5], 2, 3),
        "(2, 3) has 6 elements, but there are 5 values");
    assertRefused(wrong, () -> NDArray.zeros(-1), "negative");
    assertRefused(wrong, x::item, "item: ", "(3, 4)");
    assertRefused(
        wrong, () -> x.get(0).addInPlace(x), "add: ", "cannot be stored in place in float32 (4)");
    assertRefused(
        wrong,
        () -> NDArray.arange(2).mulInPlace(0.5),
        "mul: a float32 result cannot be stored in place in a int64");
    assertRefused(wrong, () -> NDArray.of(new byte[1]).add(200), "add: 200 does not fit", "int8");
    assertRefused(wrong, () -> x.broadcastTo(2, 3, 4).fill(0), "fill: ", "read-only");
    assertRefused(wrong, () -> x.add(x.to(Context.cpu(1))), "add: ", "cpu(0) and cpu(1)");
    assertRefused(wrong, () -> Sampling.normal(0, -1, Shape.of(3)), "normal: ", "-1.0");
    assertRefused(
        wrong,
        () -> NDArray.scalar(1).broadcastTo(1L << 40).toFloatArray(),
        "more elements than a Java array");
    assertRefused(HadronException.class, () -> x.to(Context.gpu(7)), "gpu(7) is not available");
    assertRefused(wrong, () -> NDArray.arange(2).pow(-1), "pow: int64", "-1");
    assertRefused(
        wrong, () -> NDArray.of(new byte[1]).fill(300), "fill: 300.0 does not fit in int8");
    assertRefused(
        wrong, () -> NDArray.full(Shape.of(), Double.NaN, DType.INT32), "NaN does not fit");
    assertValues(x.sum(), 66);
  }

  @Test
  void printsAlignedAndAbbreviatesLargeArrays() {
    assertEquals(
        "NDArray float32 (2, 2) on cpu(0)\n[[  1.5, -20.0],\n [  NaN,   0.1]]",
        NDArray.of(new float[] {1.5f, -20, Float.NaN, 0.1f}, 2, 2).toString());
    assertEquals(
        "NDArray bool (2, 1, 1) on cpu(0)\n[[[ true]],\n\n [[false]]]",
        NDArray.of(new boolean[] {true, false}, 2, 1, 1).toString());
    assertEquals(
        """
        NDArray int64 (2, 1000) on cpu(0)
        [[   0,    1,    2, ...,  997,  998,  999],
         [1000, 1001, 1002, ..., 1997, 1998, 1999]]\
        """,
        NDArray.arange(2000).reshape(2, -1).toString());
    assertEquals(8, NDArray.scalar(1).broadcastTo(1L << 25, 1L << 25).toString().lines().count());
    assertEquals(
        "NDArray float16 () on cpu(0)\n0.099976",
        NDArray.scalar(0.1).asType(DType.FLOAT16).toString());
    assertEquals("NDArray float32 (0, 2) on cpu(0)\n[]", NDArray.zeros(0, 2).toString());
  }

  @Test
  void randomNumbersHaveTheirDistributionAndRepeatUnderEverySetup() {
    Shape shape = Shape.of(200_000);
    List<float[]> draws =
        Setup.all().stream()
            .map(
                setup ->
                    setup.call(
                        () -> {
                          Sampling.seed(5);
                          return Sampling.normal(3, 2, shape).toFloatArray();
                        }))
            .toList();
    draws.forEach(draw -> assertArrayEquals(draws.getFirst(), draw));
    NDArray normal = NDArray.of(draws.getFirst()).sub(3).div(2);
    assertEquals(0, normal.mean().item(), 0.01);
    assertEquals(1, normal.square().mean().item(), 0.015);
    assertEquals(0.6827, normal.abs().lt(1).mean().item(), 0.005);
    NDArray uniform = Sampling.uniform(-1, 3, shape, DType.FLOAT64);
    assertEquals(0.25, uniform.lt(0).mean().item(), 0.005);
    assertEquals(
        List.of(-1L, 3L),
        List.of(Math.round(uniform.min().item()), Math.round(uniform.max().item())));
  }
}
