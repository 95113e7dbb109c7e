package dev.hadron.suites.array;

import static dev.hadron.suites.support.Checks.assertNear;
import static dev.hadron.suites.support.Checks.assertRefused;
import static dev.hadron.suites.support.Checks.assertShape;
import static dev.hadron.suites.support.Checks.assertValues;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.hadron.Autograd;
import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.NDArrays;
import dev.hadron.Shape;
import dev.hadron.TaskFailedException;
import dev.hadron.gluon.Initializer;
import dev.hadron.gluon.loss.SoftmaxCrossEntropy;
import dev.hadron.gluon.nn.AvgPool2D;
import dev.hadron.gluon.nn.BatchNorm;
import dev.hadron.gluon.nn.Conv2D;
import dev.hadron.gluon.nn.Dense;
import dev.hadron.gluon.nn.Dropout;
import dev.hadron.gluon.nn.MaxPool2D;
import dev.hadron.gluon.nn.Sequential;
import dev.hadron.internal.ir.Shapes;
import dev.hadron.internal.ir.primitive.Gather;
import dev.hadron.internal.ops.Ops;
import dev.hadron.internal.ops.array.Views;
import dev.hadron.ops.Sampling;
import dev.hadron.suites.support.RandomArrays;
import dev.hadron.testing.EverySetup;
import dev.hadron.testing.Scoped;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.function.DoubleBinaryOperator;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Each primitive, for every dtype, at awkward sizes and strides, against plain Java on the
 * elements.
 */
@Scoped
class KernelsTest {
  private static final int ROUNDS = 25;

  private static double[] elements(NDArray array, Shape shape) {
    return array.broadcastTo(shape.toArray()).toDoubleArray();
  }

  private static double[] plusZero(double[] values) {
    return Arrays.stream(values).map(value -> value + 0.0).toArray();
  }

  /** The lines of an array along an axis, in row-major order of the other axes. */
  private static List<double[]> lines(NDArray array, int axis) {
    double[] values = plusZero(array.toDoubleArray());
    int length = (int) array.shape().get(axis);
    int inner = (int) Shapes.part(array.shape(), axis + 1, array.shape().rank()).size();
    return IntStream.range(0, values.length / length)
        .mapToObj(
            line ->
                IntStream.range(0, length)
                    .mapToDouble(i -> values[(line / inner * length + i) * inner + line % inner])
                    .toArray())
        .toList();
  }

  private static void assertLines(
      NDArray input, int axis, UnaryOperator<double[]> rule, NDArray actual) {
    double[] expected =
        lines(input, axis).stream().map(rule).flatMapToDouble(Arrays::stream).toArray();
    assertArrayEquals(
        NDArray.of(expected).asType(actual.dtype()).toDoubleArray(),
        lines(actual, axis).stream().flatMapToDouble(Arrays::stream).toArray(),
        input.shape() + " along " + axis);
  }

  @ParameterizedTest
  @EnumSource
  void viewsReadAndWriteTheRightElements(DType dtype, RandomGenerator random) {
    for (int round = 0; round < ROUNDS; round++) {
      Shape shape = RandomArrays.shape(random, round % 5, 50_000);
      long[] values = random.longs(shape.size(), 0, dtype == DType.BOOL ? 2 : 128).toArray();
      NDArray view =
          RandomArrays.restrided(random, NDArray.of(values).reshape(shape.toArray()).asType(dtype));
      assertArrayEquals(values, view.toLongArray());
      assertArrayEquals(values, view.reshape(-1).toLongArray());
      view.fill(0);
      view.set(values);
      assertArrayEquals(values, view.copy().toLongArray());
    }
  }

  @ParameterizedTest
  @EnumSource(names = "BOOL", mode = EnumSource.Mode.EXCLUDE)
  void pointwiseOperatorsBroadcast(DType dtype, RandomGenerator random) {
    Map<BinaryOperator<NDArray>, DoubleBinaryOperator> operators = new LinkedHashMap<>();
    operators.put(NDArray::add, Double::sum);
    operators.put(NDArray::mul, (a, b) -> a * b);
    operators.put(NDArray::maximum, Math::max);
    operators.put(NDArray::minimum, Math::min);
    operators.put(NDArray::gt, (a, b) -> a > b ? 1 : 0);
    operators.put(
        (a, b) -> NDArrays.where(a, a.square(), b.relu()),
        (a, b) -> a != 0 ? a * a : Math.max(b, 0));
    for (int round = 0; round < ROUNDS; round++) {
      Shape shape = RandomArrays.shape(random, round % 4, 100_000);
      NDArray a = RandomArrays.wholeNumbers(random, shape, dtype);
      NDArray b =
          RandomArrays.wholeNumbers(
              random,
              Shape.of(
                  Arrays.stream(shape.toArray())
                      .skip(random.nextInt(2))
                      .map(size -> random.nextInt(3) == 0 ? 1 : size)
                      .toArray()),
              dtype);
      double[] left = elements(a, shape);
      double[] right = elements(b, shape);
      operators.forEach(
          (operator, rule) ->
              assertArrayEquals(
                  plusZero(
                      IntStream.range(0, left.length)
                          .mapToDouble(i -> rule.applyAsDouble(left[i], right[i]))
                          .toArray()),
                  plusZero(operator.apply(a, b).toDoubleArray())));
    }
  }

  @ParameterizedTest
  @EnumSource
  void operatorsAlongAnAxis(DType dtype, RandomGenerator random) {
    for (int round = 0; round < ROUNDS; round++) {
      NDArray x =
          RandomArrays.wholeNumbers(
              random, RandomArrays.shape(random, 1 + round % 3, 80_000), dtype);
      int axis = random.nextInt(x.shape().rank());
      Function<double[], int[]> order =
          line ->
              IntStream.range(0, line.length)
                  .boxed()
                  .sorted(Comparator.comparingDouble(i -> line[i]))
                  .mapToInt(i -> i)
                  .toArray();
      assertLines(
          x, axis, line -> new double[] {Arrays.stream(line).sum()}, x.sumKeepingAxes(axis));
      assertLines(
          x,
          axis,
          line -> new double[] {Arrays.stream(line).max().orElseThrow()},
          x.maxKeepingAxes(axis));
      assertLines(
          x,
          axis,
          line -> new double[] {Arrays.stream(line).min().orElseThrow()},
          x.minKeepingAxes(axis));
      assertLines(
          x, axis, line -> new double[] {order.apply(line)[0]}, x.argmin(axis).expandDims(axis));
      assertLines(
          x,
          axis,
          line ->
              new double[] {order.apply(Arrays.stream(line).map(value -> 0 - value).toArray())[0]},
          x.argmax(axis).expandDims(axis));
      assertLines(
          x,
          axis,
          line -> Arrays.stream(order.apply(line)).asDoubleStream().toArray(),
          x.argsort(axis));
      assertLines(x, axis, line -> Arrays.stream(line).sorted().toArray(), x.sort(axis));
      assertLines(
          x,
          axis,
          line -> {
            Arrays.parallelPrefix(line, Double::sum);
            return line;
          },
          x.cumsum(axis));
      assertLines(
          x,
          axis,
          line ->
              IntStream.rangeClosed(0, line.length)
                  .mapToDouble(i -> line[i % line.length])
                  .toArray(),
          NDArrays.concat(List.of(x, x.slice(axis, 0, 0), x.slice(axis, 0, 1)), axis));
    }
  }

  /** Float32 lines are copied first if the picks are dense, and read where they lie if not. */
  @ParameterizedTest
  @EnumSource(names = {"INT64", "FLOAT32", "FLOAT64"})
  void gathersPickTheNamedElementsAndRefuseOthers(DType indexType, RandomGenerator random) {
    for (int picks : new int[] {0, 1, 17, 513}) {
      float[] values = new float[2 * 67];
      for (int i = 0; i < values.length; i++) {
        values[i] = i % 11 == 0 ? Float.NaN : random.nextFloat();
      }
      NDArray data = NDArray.of(values, 2, 67);
      int[] places = random.ints(2L * picks, 0, 67).toArray();
      NDArray indices = NDArray.of(places).reshape(2, picks).asType(indexType);
      double[] expected =
          IntStream.range(0, places.length)
              .mapToDouble(i -> values[i / picks * 67 + places[i]])
              .toArray();
      for (NDArray source : List.of(data, RandomArrays.restrided(random, data))) {
        NDArray picked = Ops.apply(new Gather(1), source, RandomArrays.restrided(random, indices));
        assertArrayEquals(expected, picked.toDoubleArray());
      }
    }
    for (double bad :
        indexType.isFloating()
            ? List.of(-1.0, 67.0, 0.25, 1e30, Double.NaN)
            : List.of(-1.0, 67.0, 0x1p32)) {
      double[] places = new double[40];
      places[random.nextInt(places.length)] = bad;
      assertRefused(
          TaskFailedException.class,
          Ops.apply(new Gather(0), NDArray.ones(67), NDArray.of(places).asType(indexType))
              ::waitToRead,
          "from 0 to 66");
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"INT64", "FLOAT32", "FLOAT64"})
  void linesThatShareTheirIndicesGatherAsOthersDo(DType indexType, RandomGenerator random) {
    float[] values = new float[37 * 67];
    for (int i = 0; i < values.length; i++) {
      values[i] = i % 11 == 0 ? Float.NaN : i % 13 == 0 ? -0f : random.nextFloat();
    }
    NDArray data = NDArray.of(values, 37, 67);
    for (int picks : new int[] {0, 1, 17, 512, 1031}) {
      NDArray line = NDArray.of(random.ints(picks, 0, 67).toArray()).asType(indexType);
      NDArray shared = Views.broadcast(RandomArrays.restrided(random, line), Shape.of(37, picks));
      float[] expected = new float[37 * picks];
      long[] places = line.asType(DType.INT64).toLongArray();
      for (int i = 0; i < expected.length; i++) {
        expected[i] = values[i / picks * 67 + (int) places[i % picks]];
      }
      assertArrayEquals(expected, Ops.apply(new Gather(1), data, shared).toFloatArray());
    }
    for (double bad : List.of(-1.0, 67.0)) {
      double[] places = new double[600];
      places[599] = bad;
      NDArray shared = Views.broadcast(NDArray.of(places).asType(indexType), Shape.of(37, 600));
      assertRefused(
          TaskFailedException.class,
          Ops.apply(new Gather(1), data, shared)::waitToRead,
          "from 0 to 66");
    }
  }

  @ParameterizedTest
  @EnumSource
  void paddingCopiesRunsOfAnyLength(DType dtype, RandomGenerator random) {
    for (int length : new int[] {15, 16, 111, 513}) {
      long[] values = random.longs(301L * (length + 2), 0, dtype == DType.BOOL ? 2 : 128).toArray();
      NDArray view =
          NDArray.of(values).reshape(301, length + 2).asType(dtype).slice(1, 2, length + 2);
      long[] expected = new long[301 * (length + 3)];
      for (int row = 0; row < 301; row++) {
        System.arraycopy(values, row * (length + 2) + 2, expected, row * (length + 3) + 1, length);
      }
      assertArrayEquals(expected, view.pad(1, 1, 2, 0).toLongArray());
    }
  }

  @Test
  void severalAxesReduceAsOneAfterAnother(RandomGenerator random) {
    for (int round = 0; round < 4 * ROUNDS; round++) {
      NDArray x =
          RandomArrays.wholeNumbers(random, RandomArrays.shape(random, 4, 300_000), DType.FLOAT32);
      int first = random.nextInt(3);
      int second = random.nextInt(first + 1, 4);
      assertNear(x.sum(second).sum(first), x.sum(first, second), 0, "sum of " + x.shape());
      assertNear(x.max(second).max(first), x.max(second, first), 0, "max of " + x.shape());
      assertEquals(Arrays.stream(x.toDoubleArray()).sum(), x.sum().item());
    }
  }

  @Test
  void longSumsStayAccurate() {
    NDArray tenths = NDArray.full(Shape.of(1 << 20, 16), 0.1, DType.FLOAT32);
    assertEquals(0.1f * (1 << 24), tenths.sum().item(), 4);
    assertEquals(0.1f, tenths.mean(0).max().item(), 5e-7);
    assertValues(NDArray.full(Shape.of(100_000), 3, DType.FLOAT16).mean(), 3);
  }

  @EverySetup
  void matrixProducts(RandomGenerator random) {
    for (DType dtype :
        List.of(
            DType.FLOAT32,
            DType.FLOAT32,
            DType.FLOAT32,
            DType.FLOAT64,
            DType.FLOAT16,
            DType.INT32)) {
      for (int round = 0; round < 6; round++) {
        long[] size = RandomArrays.shape(random, 3, 1_500_000).toArray();
        NDArray a = RandomArrays.wholeNumbers(random, Shape.of(2, size[0], size[1]), dtype);
        NDArray b =
            RandomArrays.wholeNumbers(
                random,
                round % 2 == 0 ? Shape.of(size[1], size[2]) : Shape.of(2, size[1], size[2]),
                dtype);
        assertNear(
            a.expandDims(-1).mul(b.expandDims(-3)).sum(2),
            a.matmul(b),
            0,
            dtype + " " + Arrays.toString(size));
      }
    }
  }

  @EverySetup
  void emptyArraysAndScalarsAreOrdinary() {
    NDArray empty = NDArray.zeros(2, 0, 3);
    assertShape(empty.exp().add(NDArray.ones(3)).flip(1).softmax(1).sort(1).cumsum(1), 2, 0, 3);
    assertValues(empty.sum(1).reshape(-1), 0, 0, 0, 0, 0, 0);
    assertValues(empty.mean(), Double.NaN);
    assertShape(empty.max(0), 0, 3);
    assertValues(NDArray.zeros(40, 0).matmul(NDArray.zeros(0, 70)).abs().max(), 0);
    assertShape(NDArray.zeros(0, 4).matmul(NDArray.zeros(4, 5)), 0, 5);
    assertShape(NDArray.scalar(2).mul(NDArray.scalar(3)).sum().transpose());
    assertValues(NDArray.of(new float[] {1, 2}).matmul(NDArray.of(new float[] {3, 4})), 11);
  }

  @Test
  void anInfinityInAFloat64ProductStaysOneAtEveryDepth() {
    for (int depth = 1; depth <= 9; depth++) {
      NDArray ones = NDArray.ones(Shape.of(33, depth), DType.FLOAT64);
      NDArray infinite = ones.mul(Double.POSITIVE_INFINITY);
      assertValues(ones.matmul(infinite.transpose()).min(), Double.POSITIVE_INFINITY);
      assertValues(infinite.matmul(ones.transpose()).min(), Double.POSITIVE_INFINITY);
    }
  }

  @Test
  void productsOfNarrowIntegersWrapOnlyAtTheEnd() {
    NDArray trues = NDArray.ones(Shape.of(256), DType.BOOL);
    NDArray large = NDArray.full(Shape.of(301), 255, DType.UINT8);
    assertValues(trues.matmul(trues), 1);
    assertValues(large.matmul(large), 301 * 255 * 255 % 256);
  }

  @EverySetup
  void anEmptyBatchGoesThroughANetworkAndBack() {
    for (boolean hybridized : List.of(false, true)) {
      try (var net =
          Sequential.of(
              Conv2D.of(2, 3).padding(1),
              BatchNorm.of(),
              MaxPool2D.of(2),
              AvgPool2D.of(2),
              Dropout.of(0.5),
              Dense.of(3))) {
        net.initialize(Initializer.xavier());
        net.hybridize(hybridized);
        NDArray loss =
            Autograd.record(
                () ->
                    SoftmaxCrossEntropy.of()
                        .apply(
                            net.apply(Sampling.normal(0, 1, Shape.of(0, 1, 4, 4))),
                            NDArray.zeros(0))
                        .sum());
        loss.backward();
        assertValues(loss, 0);
        assertValues(net.parameters().get("0.weight").grad().abs().max(), 0);
        assertValues(net.parameters().get("1.running_var").data(), 1, 1);
      }
    }
  }

  @EverySetup
  void maxPoolingPassesOverNanAsMxnetDoes() {
    float low = Float.NEGATIVE_INFINITY;
    assertValues(
        MaxPool2D.of(2)
            .apply(
                NDArray.of(
                    new float[] {Float.NaN, 1, 3, Float.NaN, low, low, low, low}, 1, 2, 2, 2)),
        3,
        -Float.MAX_VALUE);
  }
}
