package dev.hadron.internal.ops.nn;

import dev.hadron.NDArray;
import dev.hadron.internal.ops.CompositeOp;
import dev.hadron.internal.ops.pointwise.Activations;
import dev.hadron.internal.ops.pointwise.Clip;
import java.util.List;

/** An activation that is cheap enough for a layer's kernel to apply before it stores a sum. */
public sealed interface Rectifier extends CompositeOp {
  /** max(x, 0). */
  record Plain() implements Rectifier {
    @Override
    public List<NDArray> define(List<NDArray> inputs) {
      return List.of(inputs.getFirst().relu());
    }
  }

  /** Clips to the range from 0 to a positive ceiling, which in MobileNet is 6. */
  record Capped(double ceiling) implements Rectifier {
    @Override
    public List<NDArray> define(List<NDArray> inputs) {
      return List.of(Clip.of(inputs.getFirst(), 0, ceiling));
    }
  }

  /** Multiplies what is negative by a slope. */
  record Leaky(double slope) implements Rectifier {
    @Override
    public List<NDArray> define(List<NDArray> inputs) {
      return List.of(Activations.leakyRelu(inputs.getFirst(), slope));
    }
  }
}
