package dev.hadron.internal.ir.primitive;

import dev.hadron.Shape;
import dev.hadron.internal.ir.Layout;
import dev.hadron.internal.ir.Shapes;

/** Repeats the input along new leading axes and axes of size 1. */
public record Broadcast(Shape shape) implements View {
  @Override
  public String name() {
    return "broadcastTo";
  }

  @Override
  public Layout layout(Layout input) {
    Shapes.requireBroadcastable(name(), input.shape(), shape);
    return input.broadcastTo(shape);
  }
}
