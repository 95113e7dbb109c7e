package dev.hadron.internal.jvm.simd;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;

import java.util.List;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SimdTest {
  private static final Simd PLAIN = new PlainSimd();

  /** Small whole numbers, whose sums and products are exact in any order. */
  private static float[] wholeNumbers(RandomGenerator random, int count) {
    float[] values = new float[count];
    for (int i = 0; i < count; i++) {
      values[i] = random.nextInt(-9, 10);
    }
    return values;
  }

  @Test
  void theVectorLoopsAreChosenWhenTheModuleIsThere() {
    assertInstanceOf(VectorSimd.class, Simd.BEST);
  }

  @Test
  void sumsAgreeAtEveryLength() {
    float[] values = wholeNumbers(new SplittableRandom(8), 200);
    for (int count = 0; count <= values.length; count++) {
      assertEquals(PLAIN.sum(values, count), Simd.BEST.sum(values, count), "length " + count);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 7, Simd.DEPTH})
  void productsAgree(int depth) {
    var random = new SplittableRandom(depth);
    int rows = 8;
    float[] a = wholeNumbers(random, 2 * rows * Simd.PITCH);
    float[] b = wholeNumbers(random, Simd.DEPTH * Simd.WIDTH);
    float[] start = wholeNumbers(random, a.length);
    List<float[]> products =
        Stream.of(PLAIN, Simd.BEST)
            .map(
                simd -> {
                  float[] c = start.clone();
                  for (int column = 0; column < Simd.WIDTH; column += simd.columns()) {
                    for (int row = 0; row < rows; row += simd.rows()) {
                      simd.multiplyAdd(
                          a, row, inPanels(b, simd.columns()), column, c, rows + row, depth);
                    }
                  }
                  return c;
                })
            .toList();
    assertArrayEquals(products.get(0), products.get(1));
  }

  /** A machine uses one height, so this is what tests the other. */
  @ParameterizedTest
  @ValueSource(ints = {0, 1, 7, Simd.DEPTH})
  void aPatchOfEightRowsIsTwoOfFour(int depth) {
    var random = new SplittableRandom(depth);
    float[] a = wholeNumbers(random, 9 * Simd.PITCH);
    float[] b = wholeNumbers(random, Simd.DEPTH * Simd.WIDTH);
    float[] inTwo = wholeNumbers(random, 10 * Simd.PITCH);
    float[] inOne = inTwo.clone();
    int column = Simd.BEST.columns();
    VectorPatches.fourRows(a, 1, b, column, inTwo, 2, depth);
    VectorPatches.fourRows(a, 5, b, column, inTwo, 6, depth);
    VectorPatches.eightRows(a, 1, b, column, inOne, 2, depth);
    assertArrayEquals(inTwo, inOne);
  }

  private static float[] inPanels(float[] rows, int width) {
    float[] panels = new float[rows.length];
    for (int i = 0; i < rows.length; i++) {
      int column = i % Simd.WIDTH;
      panels[(column / width * Simd.DEPTH + i / Simd.WIDTH) * width + column % width] = rows[i];
    }
    return panels;
  }
}
