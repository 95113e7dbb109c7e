package dev.hadron.internal.ir.graph;

import static java.util.Objects.requireNonNull;

import dev.hadron.internal.ir.TensorType;
import dev.hadron.internal.ir.primitive.Broadcast;
import dev.hadron.internal.ir.primitive.Unfold;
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

  /** Whether this is a view in which one stored element may appear several times. */
  boolean repeatsElements() {
    for (Node view = node; view.op() instanceof View; view = view.inputs().getFirst().node()) {
      if (view.op() instanceof Broadcast || view.op() instanceof Unfold) {
        return true;
      }
    }
    return false;
  }

  /** Returns the value that this stands for once {@link Tie} is gone. */
  Ref untied() {
    return node.op() instanceof Tie ? node.inputs().getFirst() : this;
  }
}
