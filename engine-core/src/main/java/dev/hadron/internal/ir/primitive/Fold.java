package dev.hadron.internal.ir.primitive;

import dev.hadron.Shape;
import dev.hadron.internal.ir.TensorType;
import java.util.List;

/**
 * The transpose of {@link Unfold}: adds each tap back where it came from, in an array of {@code
 * shape}.
 */
public record Fold(Unfold unfold, Shape shape) implements Primitive {
  @Override
  public List<TensorType> infer(List<TensorType> inputs) {
    TensorType result = inputs.getFirst().with(shape);
    if (!unfold.infer(List.of(result)).equals(inputs)) {
      throw refuse(inputs.getFirst() + " is not " + shape + " under " + unfold);
    }
    return List.of(result);
  }
}
