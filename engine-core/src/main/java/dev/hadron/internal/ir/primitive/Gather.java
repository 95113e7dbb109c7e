package dev.hadron.internal.ir.primitive;

import dev.hadron.Shape;
import dev.hadron.internal.ir.Shapes;
import dev.hadron.internal.ir.TensorType;
import java.util.List;

/**
 * Takes (data, indices), and picks from the data along an axis: {@code out[i, j] = data[i,
 * indices[i, j]]}. Indices may have any dtype. One that is not a position of the axis fails the
 * task.
 */
public record Gather(int axis) implements Primitive {
  @Override
  public String name() {
    return "takeAlongAxis";
  }

  @Override
  public List<TensorType> infer(List<TensorType> inputs) {
    Shape data = inputs.get(0).shape();
    Shape indices = inputs.get(1).shape();
    if (data.rank() != indices.rank()
        || !Shapes.with(data, axis, indices.get(axis)).equals(indices)) {
      throw refuse(
          "data " + data + " and indices " + indices + " may differ only along axis " + axis);
    }
    return List.of(inputs.getFirst().with(indices));
  }
}
