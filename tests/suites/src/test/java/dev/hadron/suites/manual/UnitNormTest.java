package dev.hadron.suites.manual;

import static dev.hadron.testing.ArrayAssertions.assertClose;

import dev.hadron.*;
import dev.hadron.ops.Sampling;
import dev.hadron.testing.*;
import java.util.*;
import org.junit.jupiter.api.Test;

@Scoped
class UnitNormTest {
  record UnitNorm(int axis) implements Composite.Unary {
    @Override
    public NDArray define(NDArray x) {
      return x.div(x.square().sumKeepingAxes(axis).sqrt());
    }
  }

  @Test
  void scalesRowsToLengthOne() {
    NDArray x = Sampling.normal(0, 1, Shape.of(3, 17));
    NDArray y = new UnitNorm(1).apply(x);
    assertClose(NDArray.ones(3), y.norm(1));
    OperatorCheck.of(new UnitNorm(1)::apply, x).assertGradients().assertAgreesEverywhere();

    Operators.register("unit_norm", UnitNorm.class);
    assertClose(y, Operators.invoke("unit_norm", Map.of("axis", "1"), List.of(x)).getFirst());
  }
}
