package dev.hadron.internal.ir.primitive;

import dev.hadron.DType;
import dev.hadron.internal.ir.TensorType;
import java.util.List;

/** The positions that put an axis in ascending order. Ties keep their order, and NaN comes last. */
public record ArgSort(int axis) implements Primitive {
  private static final long MAX_LENGTH = 1 << 30;

  @Override
  public String name() {
    return "argsort";
  }

  @Override
  public List<TensorType> infer(List<TensorType> inputs) {
    TensorType input = inputs.getFirst();
    if (input.shape().get(axis) > MAX_LENGTH) {
      throw refuse(
          "sorts at most 2^30 elements, but axis " + axis + " of " + input.shape() + " has more");
    }
    return List.of(input.with(DType.INT64));
  }
}
