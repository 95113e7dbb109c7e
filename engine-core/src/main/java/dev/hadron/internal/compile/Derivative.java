package dev.hadron.internal.compile;

import static java.util.Objects.requireNonNull;

import dev.hadron.internal.base.BoundedCache;
import dev.hadron.internal.ir.Op;
import dev.hadron.internal.ir.TensorType;
import dev.hadron.internal.ir.graph.Call;
import dev.hadron.internal.ir.graph.Graph;
import dev.hadron.internal.ir.graph.Node;
import dev.hadron.internal.ir.graph.Ref;
import dev.hadron.internal.ir.graph.Rewrite;
import dev.hadron.internal.ir.primitive.Detach;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * One call, split for recording: a forward graph that also returns what the gradients need, and
 * backward graphs that take it. A single operator and a hybridized network are split alike.
 */
public final class Derivative {
  private record Request(List<Boolean> hasGradient, List<Delivery> deliveries) {}

  private final String name;
  private final Definitions definitions;
  private final Graph graph;
  private final Set<Ref> tracked = new HashSet<>();
  private final List<Boolean> trackedOutputs;
  private final Map<Ref, Integer> savedPositions = new LinkedHashMap<>();
  private final Call forward;
  private final BoundedCache<Request, BackwardGraph> backwardGraphs =
      new BoundedCache<>(16, _ -> 1, _ -> {});

  /** Splits a call for gradients of the inputs that are tracked. */
  public Derivative(
      Definitions definitions, Op op, List<TensorType> types, List<Boolean> trackedInputs) {
    this.name = op.name();
    this.definitions = definitions;
    graph =
        Expansion.apply(
            Graph.of(op, types),
            definitions,
            (each, _) -> each instanceof Rewrite || definitions.hasGradient(each));
    track(trackedInputs);
    trackedOutputs = graph.outputs().stream().map(tracked::contains).toList();
    // Any backward graph needs only a part of what the fullest one needs.
    List<Delivery> all =
        trackedInputs.stream()
            .map(isTracked -> isTracked ? Delivery.RETURN : Delivery.SKIP)
            .toList();
    new BackwardWalk(definitions, graph, tracked)
        .write(name, trackedOutputs, all)
        .saved()
        .forEach(value -> savedPositions.put(value, savedPositions.size()));
    List<Ref> outputs =
        Stream.concat(graph.outputs().stream(), savedPositions.keySet().stream()).toList();
    forward = new Call(name, new Graph(graph.inputs(), graph.nodes(), outputs, graph.updates()));
  }

  private void track(List<Boolean> trackedInputs) {
    IntStream.range(0, trackedInputs.size())
        .filter(trackedInputs::get)
        .forEach(input -> tracked.add(graph.inputs().get(input)));
    for (Node node : graph.nodes()) {
      if (carriesGradient(node)) {
        node.outputs().stream()
            .filter(output -> output.type().dtype().isFloating())
            .forEach(tracked::add);
      }
    }
  }

  private boolean carriesGradient(Node node) {
    List<Ref> inputs = node.inputs();
    if (!(node.op() instanceof Rewrite write)) {
      return !(node.op() instanceof Detach) && inputs.stream().anyMatch(tracked::contains);
    }
    if (tracked.contains(inputs.get(2)) || tracked.contains(inputs.get(3))) {
      throw new IllegalStateException(
          write.name()
              + ": cannot write in place to or from an array whose gradient is being recorded. Use"
              + " an operator that returns a new array, or write under Autograd.pause().");
    }
    return tracked.contains(inputs.getFirst());
  }

  /**
   * The call to run in place of the operator. Its outputs are the operator's, then the saved
   * values.
   */
  public Call forward() {
    return forward;
  }

  /** For each of the operator's outputs, whether a gradient can flow from it to a tracked input. */
  public List<Boolean> trackedOutputs() {
    return trackedOutputs;
  }

  public BackwardGraph backward(List<Boolean> hasGradient, List<Delivery> deliveries) {
    return backwardGraphs.get(
        new Request(hasGradient, deliveries),
        _ -> new BackwardWalk(definitions, graph, tracked).write(name, hasGradient, deliveries));
  }

  /** Returns where one of a backward graph's saved values is among the forward call's. */
  public int savedPosition(Ref value) {
    return requireNonNull(savedPositions.get(value));
  }
}
