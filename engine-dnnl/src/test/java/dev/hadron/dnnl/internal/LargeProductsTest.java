package dev.hadron.dnnl.internal;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.dnnl.internal.pipeline.Library;
import dev.hadron.testing.Scoped;
import dev.hadron.testing.Setup;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Products that are just large enough to take a way of their own through oneDNN. */
@Scoped
class LargeProductsTest extends AgainstDefinition {
  private static final String SGEMM = "matmul";

  /** The gradients' products have one transposed operand each. */
  @ParameterizedTest
  @CsvSource({"513, 515, 511", "33, 2053, 2003", "2003, 2053, 33"})
  void agreeWithThePortableOnes(long rows, long depth, long columns) {
    assertAgrees(
        "matmul",
        List.of(normal(Shape.of(rows, depth)), normal(Shape.of(depth, columns))),
        LargeProductsTest::product);
    assertRan("matmul", Library.get().orElseThrow().hasAvx512() ? "brg_matmul:.*" : SGEMM);
  }

  @ParameterizedTest
  @CsvSource({"2, 2, 2", "9, 17, 11", "32, 3, 31"})
  void soDoManySmallOnes(long rows, long depth, long columns) {
    List<NDArray> operands =
        List.of(normal(Shape.of(3, 683, rows, depth)), normal(Shape.of(3, 683, depth, columns)));
    Setup.of("dnnl").call(() -> product(operands).getFirst().toFloatArray());
    assertRan("matmul", Library.get().orElseThrow().hasAvx512() ? "brg_matmul:.*" : SGEMM);
    assertAgrees("matmul", operands, LargeProductsTest::product);
  }

  @Test
  void soDoLongSumsWithAVectorOnEitherSide() {
    List<NDArray> operands = List.of(normal(Shape.of(67, 1031)), normal(Shape.of(1031, 1)));
    assertAgrees("matrix by vector", operands, LargeProductsTest::product);
    assertAgrees(
        "vector by matrix",
        operands,
        in -> List.of(in.get(1).transpose().matmul(in.get(0).transpose())));
  }

  /** One running float32 sum of these would be wrong by 0.7%. */
  @ParameterizedTest
  @ValueSource(longs = {1, 4})
  void aMillionEqualTermsLoseFewDigits(long rows) {
    long depth = 1 << 20;
    NDArray terms = NDArray.ones(rows, depth).mul(0.1237);
    double sum = Setup.of("dnnl").call(() -> terms.matmul(NDArray.ones(depth, 1)).max().item());
    assertEquals(1, sum / (0.1237 * depth), 2e-5);
  }

  @Test
  void operandsMayBeTransposedOrStartInsideAnArray() {
    assertAgrees(
        "matmul",
        List.of(normal(Shape.of(516, 513)), normal(Shape.of(514, 515))),
        in ->
            List.of(
                in.get(0)
                    .slice(0, 1, 516)
                    .transpose()
                    .matmul(in.get(1).slice(0, 3, 514).transpose())));
  }

  @Test
  void anOperandWithGapsIsReadWhereItLies() {
    NDArray wide = normal(Shape.of(513, 520));
    wide.slice(1, 0, 515).matmul(normal(Shape.of(515, 511))).waitToRead();
    assertRan("matmul", SGEMM);
  }

  private static List<NDArray> product(List<NDArray> in) {
    return List.of(in.get(0).matmul(in.get(1)));
  }
}
