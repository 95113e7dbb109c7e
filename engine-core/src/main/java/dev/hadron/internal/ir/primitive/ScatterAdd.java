package dev.hadron.internal.ir.primitive;

import dev.hadron.internal.ir.Shapes;
import dev.hadron.internal.ir.TensorType;
import java.util.List;

/**
 * The transpose of {@link Gather}: takes (values, indices), and sums them into an axis of {@code
 * length}.
 */
public record ScatterAdd(int axis, long length) implements Primitive {
  @Override
  public List<TensorType> infer(List<TensorType> inputs) {
    TensorType values = inputs.get(0);
    if (!values.shape().equals(inputs.get(1).shape())) {
      throw refuse("values " + values + " and indices " + inputs.get(1) + " must have one shape");
    }
    return List.of(values.with(Shapes.with(values.shape(), axis, length)));
  }
}
