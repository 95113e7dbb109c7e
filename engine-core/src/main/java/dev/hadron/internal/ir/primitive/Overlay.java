package dev.hadron.internal.ir.primitive;

import dev.hadron.internal.ir.TensorType;
import java.util.List;

/**
 * A copy of the first input, with the second in place of one slice. Padding is a patch on a fill.
 */
public record Overlay(Slice slice) implements Primitive {
  @Override
  public List<TensorType> infer(List<TensorType> inputs) {
    List<TensorType> base = inputs.subList(0, 1);
    if (!slice.infer(base).getFirst().equals(inputs.get(1))) {
      throw refuse(inputs.get(1) + " is not " + slice + " of " + base.getFirst());
    }
    return List.copyOf(base);
  }
}
