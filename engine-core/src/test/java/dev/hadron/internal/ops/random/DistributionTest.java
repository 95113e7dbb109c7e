package dev.hadron.internal.ops.random;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.Scope;
import dev.hadron.internal.ops.CompositeOp;
import dev.hadron.internal.ops.Ops;
import dev.hadron.internal.ops.pointwise.Elements;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DistributionTest {
  private static final int STEPS = 1 << 14;

  private record Cosine() implements CompositeOp {
    @Override
    public List<NDArray> define(List<NDArray> inputs) {
      return List.of(Elements.map(inputs.getFirst(), Distribution::cosineOfTurns));
    }
  }

  @ParameterizedTest
  @CsvSource({"FLOAT32, 3e-7", "FLOAT64, 1e-15"})
  void theCosineOfTheNormalIsRightAroundTheWholeTurn(DType dtype, double tolerance) {
    double[] turns = IntStream.rangeClosed(0, STEPS).mapToDouble(i -> (double) i / STEPS).toArray();
    try (var _ = Scope.open()) {
      NDArray cosines = Ops.apply(new Cosine(), NDArray.of(turns).asType(dtype));
      assertArrayEquals(
          Arrays.stream(turns).map(turn -> Math.cos(2 * Math.PI * turn)).toArray(),
          cosines.toDoubleArray(),
          tolerance);
    }
  }
}
