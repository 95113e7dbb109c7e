package dev.hadron.internal.ir.primitive;

import dev.hadron.internal.ir.Layout;
import dev.hadron.internal.ir.Shapes;
import java.util.List;
import java.util.stream.IntStream;

/** Axis {@code i} of the result is axis {@code axes[i]} of the input. */
public record Permute(List<Integer> axes) implements View {
  public Permute {
    axes = List.copyOf(axes);
  }

  @Override
  public String name() {
    return "permute";
  }

  @Override
  public Layout layout(Layout input) {
    if (!axes.stream().sorted().toList().equals(Shapes.range(0, input.shape().rank()))) {
      throw refuse("axes " + axes + " must name each axis of " + input.shape() + " once");
    }
    return input.select(axes);
  }

  public Permute inverse() {
    return new Permute(IntStream.range(0, axes.size()).mapToObj(axes::indexOf).toList());
  }
}
