package dev.hadron.internal.ir.primitive;

import dev.hadron.internal.ir.Shapes;
import dev.hadron.internal.ir.TensorType;
import java.util.List;

/**
 * Takes (values, indices), and combines the values into an axis of {@code length} that starts as
 * zeros. With sums, it is the transpose of {@link Gather}. The other kinds take integers only.
 */
public record Scatter(Reduce.Kind kind, int axis, long length) implements Primitive {
  public static Scatter add(int axis, long length) {
    return new Scatter(Reduce.Kind.SUM, axis, length);
  }

  @Override
  public List<TensorType> infer(List<TensorType> inputs) {
    TensorType values = inputs.get(0);
    if (!values.shape().equals(inputs.get(1).shape())) {
      throw refuse("values " + values + " and indices " + inputs.get(1) + " must have one shape");
    }
    if (kind != Reduce.Kind.SUM && values.dtype().isFloating()) {
      throw refuse("only integers can be combined by " + kind + ", but the values are " + values);
    }
    return List.of(values.with(Shapes.with(values.shape(), axis, length)));
  }
}
