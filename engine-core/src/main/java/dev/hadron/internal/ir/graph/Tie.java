package dev.hadron.internal.ir.graph;

import dev.hadron.internal.ir.Op;
import dev.hadron.internal.ir.TensorType;
import java.util.List;

/**
 * Gives its first input, which then counts as computed from the others, with a derivative of zero.
 * Like {@link Rewrite}, it lasts only until the graph has been differentiated.
 */
public record Tie() implements Op {
  @Override
  public List<TensorType> infer(List<TensorType> inputs) {
    return inputs.subList(0, 1);
  }
}
