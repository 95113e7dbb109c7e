package dev.hadron.internal.ir.primitive;

import dev.hadron.Shape;
import dev.hadron.internal.ir.Shapes;
import dev.hadron.internal.ir.TensorType;
import java.util.ArrayList;
import java.util.List;

/** Joins arrays of one dtype along an axis. */
public record Concat(int axis) implements Primitive {
  @Override
  public String name() {
    return "concat";
  }

  @Override
  public List<TensorType> infer(List<TensorType> inputs) {
    TensorType first = inputs.getFirst();
    long length = 0;
    for (TensorType input : inputs) {
      if (input.rank() != first.rank()
          || !input.with(Shapes.with(input.shape(), axis, first.shape().get(axis))).equals(first)) {
        throw refuse(
            "arrays may differ only along axis "
                + axis
                + ", but there are "
                + first
                + " and "
                + input);
      }
      length = Math.addExact(length, input.shape().get(axis));
    }
    return List.of(first.with(Shapes.with(first.shape(), axis, length)));
  }

  /** Returns the slice of the result that each input becomes. */
  public List<Slice> parts(List<Shape> inputs) {
    var parts = new ArrayList<Slice>();
    long start = 0;
    for (Shape input : inputs) {
      parts.add(Slice.along(input, axis, new Slice.Range(start, input.get(axis), 1)));
      start += input.get(axis);
    }
    return parts;
  }
}
