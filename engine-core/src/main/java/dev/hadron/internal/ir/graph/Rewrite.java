package dev.hadron.internal.ir.graph;

import dev.hadron.internal.ir.Op;
import dev.hadron.internal.ir.TensorType;
import java.util.List;

/**
 * Marks a write in place, until the graph has been differentiated. Takes (old content, new content,
 * the part written, the value written), and gives the new content. As with stored arrays, its
 * gradient goes to the old content, and recording it is an error if the part or the value is
 * tracked.
 */
public record Rewrite(String name) implements Op {
  @Override
  public List<TensorType> infer(List<TensorType> inputs) {
    return inputs.subList(1, 2);
  }
}
