package dev.hadron.suites.support;

import dev.hadron.Context;
import dev.hadron.NDArray;
import dev.hadron.internal.dispatch.Stored;
import dev.hadron.internal.dispatch.Trace;
import dev.hadron.internal.dispatch.Traced;
import dev.hadron.internal.dispatch.Value;
import dev.hadron.internal.ir.graph.Call;
import dev.hadron.internal.ir.graph.Graph;
import dev.hadron.internal.ir.graph.GraphBuilder;
import dev.hadron.internal.ir.graph.Node;
import dev.hadron.internal.ir.graph.Ref;
import dev.hadron.internal.ops.Handles;
import dev.hadron.internal.ops.Ops;
import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * A function, traced as a hybridized block is.
 *
 * @param graph takes the arguments, the captured arrays and the random keys
 * @param captured the arrays that the function read, which the test keeps open
 */
public record Tracing(Graph graph, Map<Ref, Stored> captured) {
  public static Tracing of(List<NDArray> arguments, UnaryOperator<List<NDArray>> function) {
    var builder = new GraphBuilder();
    Trace trace =
        Trace.ofBlock(
            builder,
            Context.cpu(),
            _ -> {
              throw new AssertionError("a shape depends on the data");
            });
    var standIns = new ArrayList<Traced>();
    arguments.forEach(argument -> standIns.add(trace.wrap(Node.input(Handles.type(argument)))));
    List<Ref> outputs =
        trace.run(() -> function.apply(standIns.stream().map(Handles::wrap).toList())).stream()
            .map(output -> trace.read("test", Handles.value(output)))
            .toList();
    var captured = new LinkedHashMap<Ref, Stored>();
    for (Trace.Capture capture : trace.captured()) {
      standIns.add(capture.standIn());
      captured.put(capture.standIn().input(), capture.source());
      capture.tensor().release();
    }
    List<Ref> inputs =
        Stream.concat(standIns.stream().map(Traced::input), trace.keys().stream()).toList();
    return new Tracing(builder.build(inputs, outputs, Traced.updates(standIns)), captured);
  }

  /** Runs a call on the arguments, followed by further values. */
  public static List<NDArray> run(
      Call call, List<NDArray> arguments, Collection<? extends Value> further) {
    List<Value> inputs =
        Stream.concat(Handles.values(arguments).stream(), further.stream()).toList();
    try {
      return Ops.DISPATCHER.apply(call, inputs, null).stream().map(Handles::wrap).toList();
    } finally {
      Reference.reachabilityFence(arguments);
    }
  }
}
