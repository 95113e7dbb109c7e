package dev.hadron.internal.freeze;

import static java.util.Objects.requireNonNull;

import dev.hadron.internal.ir.Layout;
import dev.hadron.internal.ir.TensorType;
import dev.hadron.internal.ir.graph.Graph;
import dev.hadron.internal.ir.graph.Node;
import dev.hadron.internal.ir.graph.Ref;
import dev.hadron.internal.ir.primitive.Literal;
import dev.hadron.internal.ir.primitive.View;
import dev.hadron.internal.ops.nn.Pack;
import dev.hadron.internal.runtime.Tensor;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Chooses the constant values of a graph that are worth storing. The rest stay in the graph. */
final class ConstantChoice {
  /** A value of this size is stored whatever it is made from. */
  private static final long SMALL_BYTES = 256 << 10;

  /** How much larger than its sources a value may be: a cast from int8 to float32 just passes. */
  private static final int MAX_GROWTH = 4;

  /** How many bytes a constant is made from, and how it would lie in memory. */
  private record Extent(long sourceBytes, Layout layout) {}

  private final Map<Ref, Extent> extents = new HashMap<>();
  private final Set<Node> storable = new HashSet<>();

  private ConstantChoice() {}

  /** Returns the inputs and the results of nodes that the rest of the graph will take as inputs. */
  static List<Ref> of(Graph graph, Map<Ref, Tensor> given, Facts facts) {
    var choice = new ConstantChoice();
    given.forEach(
        (input, value) ->
            choice.extents.put(input, new Extent(value.type().bytes(), value.layout())));
    graph.nodes().stream()
        .filter(node -> facts.areConstant(node.outputs()))
        .forEach(choice::measure);
    var needed = new HashSet<>(graph.results());
    for (Node node : graph.nodes().reversed()) {
      if (!choice.storable.contains(node) && node.outputs().stream().anyMatch(needed::contains)) {
        needed.addAll(node.inputs());
      }
    }
    return Stream.concat(
            graph.inputs().stream().filter(given::containsKey),
            graph.nodes().stream()
                .filter(choice.storable::contains)
                .flatMap(node -> node.outputs().stream()))
        .filter(needed::contains)
        .toList();
  }

  private void measure(Node node) {
    List<Extent> operands =
        node.inputs().stream().map(input -> requireNonNull(extents.get(input))).toList();
    long sourceBytes = operands.stream().mapToLong(Extent::sourceBytes).sum();
    Layout viewed = node.op() instanceof View view ? view.layout(operands.getFirst().layout) : null;
    long bytes = node.types().stream().mapToLong(TensorType::bytes).sum();
    // A view costs a run nothing, and a fill becomes part of the formulas that read it.
    boolean isFree = viewed != null || node.isConstant();
    boolean isCompact =
        bytes <= Math.max(SMALL_BYTES, MAX_GROWTH * sourceBytes) || node.op() instanceof Pack;
    if (isCompact && !isFree) {
      storable.add(node);
    }
    for (Ref output : node.outputs()) {
      long ownBytes = output.type().bytes();
      extents.put(
          output,
          new Extent(
              node.op() instanceof Literal ? ownBytes : Math.min(ownBytes, sourceBytes),
              viewed != null ? viewed : Layout.contiguous(output.type())));
    }
  }
}
