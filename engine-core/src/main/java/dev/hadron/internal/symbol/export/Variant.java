package dev.hadron.internal.symbol.export;

import static dev.hadron.internal.ops.Refusals.require;

import dev.hadron.NDArray;
import dev.hadron.internal.dispatch.Trace;
import dev.hadron.internal.dispatch.Traced;
import dev.hadron.internal.dispatch.Value;
import dev.hadron.internal.ir.TensorType;
import dev.hadron.internal.ir.graph.Graph;
import dev.hadron.internal.ir.graph.GraphBuilder;
import dev.hadron.internal.ir.graph.Node;
import dev.hadron.internal.ir.graph.Ref;
import dev.hadron.internal.memory.Owner;
import dev.hadron.internal.ops.Handles;
import dev.hadron.internal.ops.symbolic.Constant;
import dev.hadron.internal.ops.symbolic.Vertex;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * One trace of a function that is being exported.
 *
 * @param graph takes the function's inputs, then the captured arrays, then any random keys
 */
record Variant(Lowered graph, List<Vertex> captured) {
  static Variant trace(
      List<TensorType> inputs,
      UnaryOperator<List<NDArray>> function,
      Function<Value, Optional<Vertex>> parameters) {
    var builder = new GraphBuilder();
    Trace trace = Trace.ofExport(builder);
    List<Traced> standIns = inputs.stream().map(type -> trace.wrap(Node.input(type))).toList();
    Owner scope = Owner.open();
    try {
      List<Ref> outputs =
          trace
              .run(
                  () ->
                      Trace.inLayer(
                          "", () -> function.apply(standIns.stream().map(Handles::wrap).toList())))
              .stream()
              .map(output -> trace.read("export", Handles.value(output)))
              .toList();
      require(!outputs.isEmpty(), "export: the result must hold an array");
      List<Traced> given =
          Stream.concat(standIns.stream(), trace.captured().stream().map(Trace.Capture::standIn))
              .toList();
      Graph graph =
          builder.build(
              Stream.concat(given.stream().map(Traced::input), trace.keys().stream()).toList(),
              outputs,
              Traced.updates(given));
      return new Variant(
          Lowered.of(graph),
          trace.captured().stream()
              .map(capture -> parameters.apply(capture.source()).orElseGet(() -> constant(capture)))
              .toList());
    } finally {
      scope.close();
      trace.captured().forEach(capture -> capture.tensor().release());
    }
  }

  private static Vertex constant(Trace.Capture capture) {
    return Vertex.call(
        "", Constant.of(Handles.wrap(capture.tensor().retain())), List.of(), 1, Map.of());
  }

  boolean isLike(Variant other) {
    return captured.size() == other.captured.size()
        && graph.outline().equals(other.graph.outline());
  }
}
