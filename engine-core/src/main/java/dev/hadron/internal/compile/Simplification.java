package dev.hadron.internal.compile;

import dev.hadron.internal.ir.Layout;
import dev.hadron.internal.ir.Op;
import dev.hadron.internal.ir.graph.Control;
import dev.hadron.internal.ir.graph.Graph;
import dev.hadron.internal.ir.graph.GraphBuilder;
import dev.hadron.internal.ir.graph.Node;
import dev.hadron.internal.ir.graph.Ref;
import dev.hadron.internal.ir.primitive.Elementwise;
import dev.hadron.internal.ir.primitive.View;
import java.util.HashMap;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Drops views and copies that change nothing, and computes each repeated call once. Runs after
 * differentiation.
 */
public final class Simplification {
  private record Repeat(Op op, List<Ref> inputs) {}

  private Simplification() {}

  public static Graph apply(Graph graph) {
    // Two results must not come to share storage: a later write to one would show in the other.
    Set<Node> returned =
        graph.outputs().stream().map(output -> output.root().node()).collect(Collectors.toSet());
    Set<Node> stored =
        graph.updates().stream()
            .map(update -> update.value().root().node())
            .collect(Collectors.toSet());
    var builder = new GraphBuilder();
    var seen = new HashMap<Repeat, List<Ref>>();
    return graph.rewrite(
        builder,
        (node, inputs) -> {
          if (isIdentity(node)) {
            return inputs;
          }
          if (returned.contains(node) || node.op() instanceof Control) {
            return builder.emit(node.op(), inputs);
          }
          if (isCopy(node) && !stored.contains(node)) {
            return inputs;
          }
          return seen.computeIfAbsent(
              new Repeat(node.op(), inputs), _ -> builder.emit(node.op(), inputs));
        });
  }

  private static boolean isIdentity(Node node) {
    if (!(node.op() instanceof View view)) {
      return false;
    }
    Layout input = Layout.contiguous(node.inputs().getFirst().type());
    return input.equals(view.layout(input)) && view.offset(input) == 0;
  }

  private static boolean isCopy(Node node) {
    return node.op() instanceof Elementwise
        && node.inputs().size() == 1
        && node.op().equals(Elementwise.copy(node.inputs().getFirst().type()));
  }
}
