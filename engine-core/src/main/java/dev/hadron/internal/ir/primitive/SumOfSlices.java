package dev.hadron.internal.ir.primitive;

import dev.hadron.Shape;
import dev.hadron.internal.ir.TensorType;
import java.util.List;

/**
 * The transpose of some slices of one array: zeros of its shape, with each input added to its
 * slice.
 */
public record SumOfSlices(Shape shape, List<Slice> slices) implements Primitive {
  public SumOfSlices {
    slices = List.copyOf(slices);
  }

  @Override
  public List<TensorType> infer(List<TensorType> inputs) {
    List<TensorType> whole = List.of(inputs.getFirst().with(shape));
    if (!slices.stream().map(slice -> slice.infer(whole).getFirst()).toList().equals(inputs)) {
      throw refuse(inputs + " are not " + slices + " of " + shape);
    }
    return whole;
  }
}
