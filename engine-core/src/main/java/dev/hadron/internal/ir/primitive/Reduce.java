package dev.hadron.internal.ir.primitive;

import dev.hadron.Shape;
import dev.hadron.internal.ir.TensorType;
import java.util.List;
import java.util.Locale;

/**
 * Combines the elements along some axes, which stay with size 1. NaN wins in a maximum or minimum.
 */
public record Reduce(Kind kind, List<Integer> axes) implements Primitive {
  /** How elements combine. */
  public enum Kind {
    SUM,
    MAX,
    MIN
  }

  public Reduce {
    axes = axes.stream().sorted().toList();
  }

  @Override
  public String name() {
    return kind.name().toLowerCase(Locale.ROOT);
  }

  @Override
  public List<TensorType> infer(List<TensorType> inputs) {
    TensorType input = inputs.getFirst();
    long[] sizes = input.shape().toArray();
    for (int axis : axes) {
      if (sizes[axis] == 0 && kind != Kind.SUM) {
        throw refuse(
            "needs at least one element, but axis " + axis + " of " + input.shape() + " is empty");
      }
      sizes[axis] = 1;
    }
    return List.of(input.with(Shape.of(sizes)));
  }
}
