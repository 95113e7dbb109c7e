package dev.hadron.internal.ir.primitive;

import dev.hadron.internal.ir.Layout;

/** The input itself, through which no gradient flows. */
public record Detach() implements View {
  @Override
  public String name() {
    return "detach";
  }

  @Override
  public Layout layout(Layout input) {
    return input;
  }
}
