package dev.hadron.internal.freeze;

import dev.hadron.internal.ir.graph.Control;
import dev.hadron.internal.ir.graph.Graph;
import dev.hadron.internal.ir.graph.Node;
import dev.hadron.internal.ir.graph.Ref;
import dev.hadron.internal.ir.primitive.Uniform;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What the passes ask about a graph's values. */
final class Facts {
  private final Set<Ref> constants;
  private final Map<Ref, Integer> uses = new HashMap<>();

  Facts(Graph graph, Set<Ref> constantInputs) {
    constants = new HashSet<>(constantInputs);
    graph.results().forEach(this::countUse);
    for (Node node : graph.nodes()) {
      node.inputs().forEach(this::countUse);
      if (!(node.op() instanceof Control || node.op() instanceof Uniform)
          && areConstant(node.inputs())) {
        constants.addAll(node.outputs());
      }
    }
  }

  /** Whether it can be computed before any call. */
  boolean isConstant(Ref value) {
    return constants.contains(value);
  }

  boolean areConstant(List<Ref> values) {
    return constants.containsAll(values);
  }

  /** Whether its one reader may take over its computation, because nothing else needs it. */
  boolean hasOneUse(Ref value) {
    return uses.getOrDefault(value, 0) == 1;
  }

  private void countUse(Ref value) {
    uses.merge(value, 1, Integer::sum);
  }
}
