package dev.hadron.internal.ir.primitive;

import dev.hadron.DType;
import dev.hadron.Shape;
import dev.hadron.internal.ir.Shapes;
import dev.hadron.internal.ir.TensorType;
import java.util.List;

/**
 * The position of the first largest or smallest element, or of the first NaN. The axis stays, with
 * size 1.
 */
public record ArgReduce(boolean largest, int axis) implements Primitive {
  @Override
  public String name() {
    return largest ? "argmax" : "argmin";
  }

  @Override
  public List<TensorType> infer(List<TensorType> inputs) {
    Shape shape = inputs.getFirst().shape();
    if (shape.get(axis) == 0) {
      throw refuse("needs at least one element, but axis " + axis + " of " + shape + " is empty");
    }
    return List.of(new TensorType(DType.INT64, Shapes.with(shape, axis, 1)));
  }
}
