package dev.hadron.internal.ir.primitive;

import dev.hadron.Shape;
import dev.hadron.internal.ir.Layout;
import org.jspecify.annotations.Nullable;

/** The same elements in row-major order, under another shape. */
public record Reshape(Shape shape) implements View {
  @Override
  public String name() {
    return "reshape";
  }

  @Override
  public @Nullable Layout layout(Layout input) {
    if (input.shape().size() != shape.size()) {
      throw refuse(
          input.shape()
              + " has "
              + input.shape().size()
              + " elements, but "
              + shape
              + " has "
              + shape.size());
    }
    return input.reshaped(shape);
  }
}
