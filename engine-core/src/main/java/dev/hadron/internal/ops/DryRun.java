package dev.hadron.internal.ops;

import dev.hadron.NDArray;
import dev.hadron.internal.dispatch.Trace;
import dev.hadron.internal.ir.TensorType;
import dev.hadron.internal.ir.graph.Graph;
import dev.hadron.internal.ir.graph.GraphBuilder;
import dev.hadron.internal.ir.graph.Node;
import dev.hadron.internal.ir.graph.Ref;
import dev.hadron.internal.memory.Owner;
import java.util.List;
import java.util.function.UnaryOperator;

/** Finds what a function would give, without computing anything. */
public final class DryRun {
  private DryRun() {}

  /**
   * Returns the graph of a function in the present training mode. Arrays that it captures are left
   * out of the inputs.
   */
  public static Graph graph(List<TensorType> inputs, UnaryOperator<List<NDArray>> function) {
    var builder = new GraphBuilder();
    Trace trace = Trace.ofTypes(builder);
    List<Ref> standIns = inputs.stream().map(Node::input).toList();
    Owner scope = Owner.open();
    try {
      List<Ref> outputs =
          trace.run(() -> function.apply(Handles.wrap(trace, standIns))).stream()
              .map(output -> trace.read("the result", Handles.value(output)))
              .toList();
      return builder.build(standIns, outputs, List.of());
    } finally {
      scope.close();
      trace.captured().forEach(capture -> capture.tensor().release());
    }
  }

  public static List<TensorType> types(
      List<TensorType> inputs, UnaryOperator<List<NDArray>> function) {
    return graph(inputs, function).outputs().stream().map(Ref::type).toList();
  }
}
