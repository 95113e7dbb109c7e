package dev.hadron.internal.ir.graph;

import dev.hadron.internal.ir.Op;
import dev.hadron.internal.ir.TensorType;
import java.util.List;

/**
 * A whole graph as one operator. Compared by identity, so that finding its plan takes constant
 * time.
 */
public final class Call implements Op {
  private final String name;
  private final Graph graph;

  public Call(String name, Graph graph) {
    this.name = name;
    this.graph = graph;
  }

  @Override
  public String name() {
    return name;
  }

  public Graph graph() {
    return graph;
  }

  @Override
  public List<TensorType> infer(List<TensorType> inputs) {
    List<TensorType> expected = graph.inputs().stream().map(Ref::type).toList();
    if (!inputs.equals(expected)) {
      throw refuse("was traced for " + expected + ", but has " + inputs);
    }
    return graph.outputs().stream().map(Ref::type).toList();
  }
}
