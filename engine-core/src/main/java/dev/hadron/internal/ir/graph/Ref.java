package dev.hadron.internal.ir.graph;

import static java.util.Objects.requireNonNull;

import dev.hadron.internal.ir.TensorType;
import dev.hadron.internal.ir.primitive.View;

/** One output of a node. */
public record Ref(Node node, int index) {
  public TensorType type() {
    return node.types().get(index);
  }

  /** Returns the value whose storage this may share: itself, unless it is a view. */
  public Ref root() {
    return node.op() instanceof View ? requireNonNull(node.viewed) : this;
  }
}
