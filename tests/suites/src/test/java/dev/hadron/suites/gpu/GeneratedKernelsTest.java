package dev.hadron.suites.gpu;

import static dev.hadron.suites.gpu.BothDevices.assertAgree;
import static dev.hadron.suites.gpu.BothDevices.gpu;
import static dev.hadron.suites.gpu.BothDevices.implementations;
import static dev.hadron.suites.gpu.BothDevices.normal;
import static dev.hadron.suites.gpu.BothDevices.withGradients;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.hadron.Autograd;
import dev.hadron.Context;
import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.NDArrays;
import dev.hadron.Shape;
import dev.hadron.TaskFailedException;
import dev.hadron.ops.Linalg;
import dev.hadron.ops.Maths;
import dev.hadron.ops.Nn;
import dev.hadron.ops.Sampling;
import dev.hadron.suites.support.Checks;
import dev.hadron.suites.support.Functions;
import dev.hadron.suites.support.RandomArrays;
import dev.hadron.testing.EverySetup;
import dev.hadron.testing.Tolerance;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The generated kernels against the CPU's, at the sizes where their shapes change. */
@OnCuda
@Tag("slow")
class GeneratedKernelsTest {
  private static final Tolerance SINGLE = Tolerance.of(DType.FLOAT32);

  /** Around a warp, a block, and one and two passes of a reduction. */
  private static final long[] LENGTHS = {1, 7, 8, 33, 64, 65, 257, 1025, 2049, 4100};

  private static final double[] AWKWARD = {
    0,
    -0.0,
    1,
    -1,
    0.5,
    -0.5,
    2.5,
    -2.5,
    3,
    -3,
    127,
    128,
    255,
    256.5,
    -129,
    65504,
    65519.9,
    65520,
    0x1p-14,
    0x1p-24,
    0x1.8p-24,
    0x1p-25,
    0x1.0000000001p-25,
    1 + 0x1p-11,
    1 + 0x1p-11 + 0x1p-40,
    1 + 0x1p-8,
    1 + 0x1p-8 + 0x1p-40,
    1e-40,
    0x1p31,
    -0x1p31 - 1,
    0x1p63,
    -1e30,
    1e300,
    Double.POSITIVE_INFINITY,
    Double.NEGATIVE_INFINITY,
    Double.NaN
  };

  @ParameterizedTest
  @EnumSource(DType.class)
  void everyConversionRoundsAndWrapsAlike(DType from, RandomGenerator random) {
    try (var casts =
        Functions.<List<NDArray>, List<NDArray>>block(
            true, x -> Stream.of(DType.values()).map(x.getFirst()::asType).toList())) {
      assertAgree(random, Tolerance.EXACT, casts::apply, NDArray.of(AWKWARD).asType(from));
    }
  }

  @Test
  void everyHalfPrecisionNumberSurvivesFloat32(RandomGenerator random) {
    ByteBuffer bits = ByteBuffer.allocate(2 << 16);
    IntStream.range(0, 1 << 16).forEach(each -> bits.putShort((short) each));
    for (DType dtype : List.of(DType.FLOAT16, DType.BFLOAT16)) {
      assertAgree(
          random,
          Tolerance.EXACT,
          x -> List.of(x.getFirst().asType(DType.FLOAT32), x.getFirst().mul(1.001)),
          NDArray.of(bits.rewind(), dtype, 1 << 16));
    }
  }

  @Test
  void float32PolynomialsHaveTheCpusBits(RandomGenerator random) {
    List<UnaryOperator<NDArray>> functions =
        List.of(
            NDArray::exp,
            NDArray::log,
            NDArray::tanh,
            NDArray::sin,
            NDArray::cos,
            NDArray::sigmoid,
            NDArray::floor,
            NDArray::sqrt,
            Maths::erf,
            Maths::atan,
            Maths::asinh);
    try (var all =
        Functions.<List<NDArray>, List<NDArray>>block(
            true, x -> functions.stream().map(each -> each.apply(x.getFirst())).toList())) {
      assertAgree(
          random,
          Tolerance.EXACT,
          all::apply,
          NDArrays.concat(
              List.of(
                  normal(DType.FLOAT32, 3000).mul(5), NDArray.of(AWKWARD).asType(DType.FLOAT32)),
              0));
    }
  }

  @Test
  void specialFunctionsAndTheirDerivatives(RandomGenerator random) {
    NDArray x = normal(DType.FLOAT64, 200).mul(4);
    Tolerance tolerance = Tolerance.of(DType.FLOAT64);
    assertAgree(
        random,
        tolerance,
        withGradients(
            in -> List.of(Maths.gamma(in.getFirst()), Maths.inverseErf(in.getFirst().div(20)))),
        x);
    assertAgree(
        random,
        tolerance,
        withGradients(
            in -> List.of(Autograd.grad(Maths.logGamma(in.getFirst()).sum(), in.getFirst()))),
        x);
  }

  @Test
  void integersWrapAndNeverTrap(RandomGenerator random) {
    NDArray x = NDArray.of(new long[] {Long.MIN_VALUE, Long.MAX_VALUE, -7, 7, 3});
    NDArray y = NDArray.of(new long[] {-1, 2, 2, -2, 41});
    assertAgree(
        random,
        Tolerance.EXACT,
        in ->
            List.of(
                in.get(0).floorDiv(in.get(1)),
                in.get(0).mod(in.get(1).add(1)),
                in.get(0).pow(in.get(1).abs()),
                in.get(0).mul(in.get(1)).abs(),
                in.get(0).sum()),
        x,
        y);
  }

  @ParameterizedTest
  @EnumSource(names = {"FLOAT32", "INT32"})
  void linesOfEveryLength(DType dtype, RandomGenerator random) {
    for (long length : LENGTHS) {
      Shape shape = Shape.of(length < 100 ? 37 : 3, length);
      assertAgree(
          random,
          Tolerance.EXACT,
          in -> {
            NDArray x = in.getFirst();
            return List.of(
                x.sum(1),
                x.sum(),
                x.max(1),
                x.min(0),
                x.argmax(1),
                x.argmin(1),
                x.cumsum(1),
                x.argsort(1),
                x.argTopK(Math.min(3, length), 1));
          },
          RandomArrays.wholeNumbers(random, shape, dtype));
    }
  }

  @Test
  void nanWinsAndSortsLast(RandomGenerator random) {
    NDArray x =
        NDArrays.stack(List.of(NDArray.of(AWKWARD), NDArray.of(AWKWARD).flip(0).neg()), 0)
            .tile(1, 2);
    assertAgree(
        random,
        Tolerance.EXACT,
        in ->
            Stream.of(0, 1)
                .flatMap(
                    axis -> {
                      NDArray each = in.getFirst();
                      return Stream.of(
                          each.max(axis),
                          each.min(axis),
                          each.argmax(axis),
                          each.argmin(axis),
                          each.argsort(axis));
                    })
                .toList(),
        x);
  }

  @Test
  void rowsAreNormalizedInOneKernel(RandomGenerator random) {
    Set<String> used =
        implementations(
            () ->
                LongStream.of(3, 50, 1100)
                    .forEach(
                        length ->
                            assertAgree(
                                random,
                                SINGLE,
                                withGradients(
                                    in ->
                                        List.of(
                                            in.get(0).softmax(-1),
                                            in.get(0).logSoftmax(-1).div(length),
                                            Nn.layerNorm(in.get(0), in.get(1), in.get(2), 1e-5))),
                                normal(DType.FLOAT32, 2, 5, length),
                                normal(DType.FLOAT32, length),
                                normal(DType.FLOAT32, length))));
    assertTrue(
        used.containsAll(
            List.of(
                "cuda:softmax",
                "cuda:softmax-gradient",
                "cuda:layer-norm",
                "cuda:layer-norm-gradient")),
        used::toString);
  }

  @ParameterizedTest
  @EnumSource(names = {"FLOAT32", "FLOAT16"})
  void repeatedIndicesAddUp(DType dtype, RandomGenerator random) {
    for (int count : List.of(5, 90)) {
      NDArray indices = Sampling.randint(0, 4, Shape.of(count));
      assertAgree(
          random,
          Tolerance.EXACT,
          withGradients(
              in -> {
                NDArray there = indices.to(in.getFirst().context());
                return List.of(in.getFirst().take(there, 0), in.getFirst().take(there, 1));
              }),
          RandomArrays.wholeNumbers(random, Shape.of(4, 40), dtype));
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"FLOAT32", "FLOAT64", "FLOAT16", "BFLOAT16", "INT64"})
  void matrixProductsInEveryLayout(DType dtype, RandomGenerator random) {
    for (int trial = 0; trial < 25; trial++) {
      long[] n = random.longs(5, trial == 0 ? 0 : 1, 5).toArray();
      assertAgree(
          random,
          Tolerance.EXACT,
          in -> List.of(in.get(0).matmul(in.get(1))),
          RandomArrays.wholeNumbers(random, Shape.of(n[0], n[1], n[2], n[3]), dtype),
          RandomArrays.wholeNumbers(
              random, trial % 2 == 0 ? Shape.of(n[3], n[4]) : Shape.of(n[1], n[3], n[4]), dtype));
    }
  }

  @Test
  void randomNumbersHaveTheCpusBits(RandomGenerator random) {
    Map<String, String> shape = Map.of("shape", "(500,)");
    assertAgree(
        random,
        Tolerance.EXACT,
        in -> {
          Sampling.seed(3);
          try (var _ = Autograd.trainMode()) {
            return List.of(
                Functions.call("_sample_uniform", shape, in.get(0), in.get(1)),
                Functions.call("_sample_normal", shape, in.get(0), in.get(1)),
                Functions.call(
                    "_sample_uniform",
                    Map.of("shape", "(500,)", "dtype", "float64"),
                    in.get(0),
                    in.get(1)),
                Nn.dropout(in.get(2), 0.3),
                Sampling.shuffle(in.get(2)));
          }
        },
        NDArray.of(new float[] {0, -2}),
        NDArray.of(new float[] {1, 3}),
        normal(DType.FLOAT32, 300));
  }

  @Test
  void aScalarOnTheHostJoinsAnyKernel(RandomGenerator random) {
    NDArray one = NDArray.scalar(1);
    try (var block =
        Functions.<List<NDArray>, NDArray>block(
            true,
            in ->
                in.get(0)
                    .take(in.get(1), 0)
                    .matmul(in.get(1).broadcastTo(3, 1))
                    .add(in.get(1).broadcastTo(4).cumsum(0)))) {
      assertAgree(
          random,
          SINGLE,
          in -> List.of(block.apply(List.of(in.getFirst(), one))),
          normal(DType.FLOAT32, 2, 3));
    }
  }

  @Test
  void algorithmsOfTheHostCopyAcrossByThemselves(RandomGenerator random) {
    Set<String> used =
        implementations(
            () ->
                assertAgree(
                    random,
                    SINGLE,
                    withGradients(in -> List.of(Linalg.inverse(in.getFirst().mul(2)))),
                    normal(DType.FLOAT32, 2, 3, 3).add(Linalg.eye(3, DType.FLOAT32).mul(5))));
    assertTrue(used.contains("jvm:host"), used::toString);
  }

  @EverySetup
  void aBadValueFailsAsOnTheCpuAndTheDeviceGoesOn() {
    List<Function<Context, NDArray>> calls =
        List.of(
            device ->
                NDArray.ones(3, 2).to(device).take(NDArray.of(new long[] {0, 7}).to(device), 0),
            device ->
                Nn.embedding(
                    NDArray.of(new float[] {1.5f}).to(device), NDArray.ones(3, 2).to(device)),
            device -> NDArray.arange(3).to(device).add(5).floorDiv(NDArray.arange(3).to(device)),
            device -> NDArray.arange(3).to(device).pow(NDArray.arange(3).to(device).sub(1)),
            device -> Sampling.bernoulli(NDArray.of(new float[] {0.5f, 2}).to(device)));
    for (Function<Context, NDArray> call : calls) {
      List<String> messages =
          Stream.of(Context.cpu(), gpu())
              .map(
                  device ->
                      assertThrows(
                              TaskFailedException.class,
                              () -> call.apply(device).add(1).waitToRead())
                          .getMessage())
              .toList();
      assertEquals(messages.getFirst(), messages.getLast());
      Checks.assertValues(
          NDArray.arange(3).to(gpu()).take(NDArray.of(new long[] {2}).to(gpu()), 0), 2);
    }
  }
}
