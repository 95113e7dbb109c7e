package dev.hadron.gluon.metric;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.testing.Scoped;
import org.junit.jupiter.api.Test;

@Scoped
class MeanTest {
  @Test
  void weighsEveryElementAlike() {
    try (var mean = Mean.of("loss")) {
      assertEquals(Double.NaN, mean.value());
      mean.add(NDArray.of(new float[] {1, 2, 3, 4}, 2, 2));
      mean.add(NDArray.scalar(10));
      mean.add(NDArray.zeros(0));
      assertEquals(4, mean.value());
    }
  }

  @Test
  void halfPrecisionDoesNotOverflow() {
    try (var mean = Mean.of("loss")) {
      mean.add(NDArray.full(Shape.of(100), 60_000, DType.FLOAT16));
      assertEquals(60_000, mean.value());
    }
  }
}
