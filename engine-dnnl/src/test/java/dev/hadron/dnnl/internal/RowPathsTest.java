package dev.hadron.dnnl.internal;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.Operators;
import dev.hadron.Shape;
import dev.hadron.ops.Nn;
import dev.hadron.testing.Scoped;
import dev.hadron.testing.Setup;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.random.RandomGenerator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Softmax and the normalizations of each sample. */
@Scoped
class RowPathsTest extends AgainstDefinition {
  private static final float INFINITY = Float.POSITIVE_INFINITY;
  private static final long[] LENGTHS = {1, 2, 3, 7, 8, 9, 31, 33, 65, 257, 4099};

  /** Data that is just large enough for oneDNN, and sometimes a strided view. */
  private static NDArray rows(RandomGenerator random, long length) {
    NDArray x =
        normal(Shape.of(random.nextInt(1, 3), 4096 / length + random.nextInt(1, 4), length));
    return random.nextInt(3) == 0 ? strided(x) : x;
  }

  /** Rows with a special value at either end, in the middle or throughout, between plain rows. */
  private static NDArray specialRows(int length) {
    int count = 4096 / length + 32;
    float[] values = normal(Shape.of(count, length)).toFloatArray();
    int start = 0;
    for (float special : new float[] {Float.NaN, -Float.NaN, INFINITY, -INFINITY}) {
      for (int position : new int[] {0, length / 2, length - 1}) {
        values[start + position] = special;
        start += length;
      }
      Arrays.fill(values, start, start + length, special);
      start += 2 * length;
    }
    values[values.length - 1] = Float.NaN;
    return NDArray.of(values, count, length);
  }

  private static List<NDArray> withAffine(NDArray x, long size) {
    return List.of(x, normal(Shape.of(size)), strided(normal(Shape.of(size))));
  }

  private static List<NDArray> layerNorm(List<NDArray> in) {
    return List.of(Nn.layerNorm(in.get(0), in.get(1), in.get(2), 1e-2));
  }

  private static UnaryOperator<List<NDArray>> groupNorm(int groups) {
    return in -> List.of(Nn.groupNorm(in.get(0), in.get(1), in.get(2), groups, 1e-2));
  }

  private static void assertSoftmaxAgrees(NDArray x) {
    assertAgrees("softmax", List.of(x), in -> List.of(in.getFirst().softmax(-1)));
    assertAgrees("logSoftmax", List.of(x), in -> List.of(in.getFirst().logSoftmax(-1)));
  }

  private void assertNormalizationRan() {
    assertRan("LayerNorm", "jit:.*");
    assertRan("LayerNormGradient", "jit:.*");
  }

  @Test
  void softmax(RandomGenerator random) {
    for (long length : LENGTHS) {
      assertSoftmaxAgrees(rows(random, length));
    }
    assertRan("softmax", "jit:.*");
    assertRan("logSoftmax", "jit:.*");
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 8, 37, 2051})
  void nanAndInfinitiesSpoilTheSameRows(int length) {
    assertSoftmaxAgrees(specialRows(length));
    assertAgrees("layerNorm", withAffine(specialRows(length), length), RowPathsTest::layerNorm);
    assertRan("softmax", "jit:.*");
    assertNormalizationRan();
  }

  @Test
  void aFiniteMaskGivesExactZeros() {
    NDArray isMasked =
        NDArray.arange(67).gt(NDArray.arange(67).expandDims(1)).asType(DType.FLOAT32);
    for (double mask : new double[] {-1e4, -1e18, -Float.MAX_VALUE}) {
      NDArray x = normal(Shape.of(67, 67)).add(isMasked.mul(mask));
      assertSoftmaxAgrees(x);
      assertArrayEquals(
          new float[67 * 67],
          Setup.of("dnnl").call(() -> x.softmax(1).mul(isMasked).toFloatArray()));
    }
    assertRan("softmax", "jit:.*");
  }

  @Test
  void noLogProbabilityIsPositive() {
    NDArray confident = normal(Shape.of(1024, 8)).mul(12);
    assertEquals(
        0, Setup.of("dnnl").call(() -> confident.logSoftmax(1).max().toDoubleArray()[0]), 0);
    assertRan("logSoftmax", "jit:.*");
  }

  @Test
  void layerNormalization(RandomGenerator random) {
    for (long length : LENGTHS) {
      assertAgrees("layerNorm", withAffine(rows(random, length), length), RowPathsTest::layerNorm);
    }
    assertNormalizationRan();
  }

  @Test
  void aLargeMeanDoesNotSwampTheVariance() {
    NDArray signs =
        NDArray.ones(64, 1).mul(NDArray.arange(64).mod(2).mul(2).sub(1)).asType(DType.FLOAT32);
    assertArrayEquals(
        signs.toFloatArray(),
        Setup.of("dnnl")
            .call(
                () ->
                    Nn.layerNorm(signs.add(30_000), NDArray.ones(64), NDArray.zeros(64), 0)
                        .toFloatArray()),
        1e-6f);
    assertRan("LayerNorm", "jit:.*");
  }

  @Test
  void groupNormalization(RandomGenerator random) {
    for (int groups : new int[] {1, 3, 5, 15}) {
      NDArray x =
          normal(Shape.of(3, random.nextInt(10, 14), random.nextInt(10, 14), 15))
              .permute(0, 3, 1, 2);
      assertAgrees(groups + " groups", withAffine(x, 15), groupNorm(groups));
      assertAgrees(
          groups + " groups",
          withAffine(x.flip(0).flatten().reshape(3, 15, -1), 15),
          groupNorm(groups));
    }
    assertNormalizationRan();
  }

  @ParameterizedTest
  @CsvSource({
    "LayerNorm, 67, output_mean_var, 1",
    "GroupNorm, 3, num_groups, 3",
    "InstanceNorm, 21, eps, 0.1"
  })
  void namedNormalizations(String name, long size, String attribute, String value) {
    assertAgrees(
        name,
        withAffine(normal(Shape.of(3, 21, 67)), size),
        in -> Operators.invoke(name, Map.of(attribute, value), in));
    assertNormalizationRan();
  }

  @ParameterizedTest
  @CsvSource({"softmax, softmax", "log_softmax, logSoftmax"})
  void namedSoftmax(String name, String kernel) {
    assertAgrees(
        name,
        List.of(normal(Shape.of(63, 67))),
        in -> Operators.invoke(name, Map.of("temperature", "0.5"), in));
    assertRan(kernel, "jit:.*");
  }

  @Test
  void secondDerivativesSeeTheStatisticsVary() {
    UnaryOperator<List<NDArray>> formula =
        in -> {
          NDArray centred = in.get(0).sub(in.get(0).mean(1).expandDims(1));
          NDArray deviation = centred.square().mean(1).add(1e-2).sqrt().expandDims(1);
          return List.of(centred.div(deviation).mul(in.get(1)).add(in.get(2)));
        };
    List<NDArray> inputs = withAffine(normal(Shape.of(131, 33)), 33);
    assertAgrees("layerNorm", inputs, gradientOf(formula), gradientOf(RowPathsTest::layerNorm));
    assertAgrees("groupNorm", inputs, gradientOf(formula), gradientOf(groupNorm(1)));
    assertRan("LayerNorm", "jit:.*");
  }

  @Test
  void emptyArraysAndOtherAxesAreLeftToTheDefinition() {
    for (Shape shape : List.of(Shape.of(0, 5), Shape.of(5, 0))) {
      assertSoftmaxAgrees(normal(shape));
      assertAgrees("layerNorm", withAffine(normal(shape), shape.get(1)), RowPathsTest::layerNorm);
    }
    assertAgrees("softmax", List.of(specialRows(37)), in -> List.of(in.getFirst().softmax(0)));
    assertEquals(Set.of(), ranOnOneDnn());
  }
}
