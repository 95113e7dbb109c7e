package dev.hadron.internal.hybrid;

import dev.hadron.Context;
import dev.hadron.NDArray;
import dev.hadron.internal.base.Counted;
import dev.hadron.internal.dispatch.Modes;
import dev.hadron.internal.dispatch.Stored;
import dev.hadron.internal.dispatch.Trace;
import dev.hadron.internal.dispatch.Traced;
import dev.hadron.internal.dispatch.Value;
import dev.hadron.internal.ir.graph.Call;
import dev.hadron.internal.ir.graph.Graph;
import dev.hadron.internal.ir.graph.GraphBuilder;
import dev.hadron.internal.ir.graph.Node;
import dev.hadron.internal.ir.graph.Ref;
import dev.hadron.internal.ir.primitive.Elementwise;
import dev.hadron.internal.memory.Owner;
import dev.hadron.internal.ops.Handles;
import dev.hadron.internal.ops.Ops;
import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * A function on arrays, traced for one set of argument types and modes. Stored arrays that it read
 * are inputs of each call, so it sees their present values and gives them gradients.
 *
 * <p>Where a shape depends on the data, the trace holds for one size. A probe, which is the part of
 * the graph that computes that size, tells which trace a later call needs.
 */
final class TracedFunction extends Counted {
  /**
   * A graph whose inputs are the arguments, the captured arrays, the constants and this many keys.
   */
  private record Part(Call call, int keyCount) {}

  private record Measurement(Ref size, int keyCount, long result) {}

  private final Context context;
  private final Part whole;
  private final List<Part> probes;
  private final List<Long> sizes;

  /** Arrays that outlived the trace, such as parameters. Their owners may close them. */
  private final List<Stored> captured = new ArrayList<>();

  /** Arrays that the function made from Java values while it was traced. It owns these. */
  private final List<Stored> constants = new ArrayList<>();

  /** The state of tracing. */
  private static final class Tracing {
    final GraphBuilder builder = new GraphBuilder();
    final List<Measurement> measurements = new ArrayList<>();
    final String name;
    final List<NDArray> arguments;
    final Keys keys;
    final Trace trace;
    final List<Traced> standIns;

    Tracing(String name, List<NDArray> arguments, Keys keys, Context context) {
      this.name = name;
      this.arguments = arguments;
      this.keys = keys;
      trace = Trace.ofBlock(builder, context, this::measure);
      standIns =
          arguments.stream()
              .map(argument -> trace.wrap(Node.input(Handles.type(argument))))
              .toList();
    }

    private long measure(Ref size) {
      var inputs = new ArrayList<>(standIns.stream().map(Traced::input).toList());
      var values = new ArrayList<>(Handles.values(arguments));
      var held = new ArrayList<Stored>(); // the function may have closed a constant by now
      for (Trace.Capture capture : trace.captured()) {
        inputs.add(capture.standIn().input());
        held.add(new Stored(capture.tensor().retain(), null));
      }
      values.addAll(held);
      try {
        Part probe = part(inputs, trace.keys().size(), List.of(size), List.of());
        measurements.add(
            new Measurement(size, probe.keyCount, readSize(probe, values, keys, trace.context())));
        return measurements.getLast().result;
      } finally {
        held.forEach(Stored::close);
      }
    }

    Part part(List<Ref> inputs, int keyCount, List<Ref> outputs, List<Graph.Update> updates) {
      List<Ref> all =
          Stream.concat(inputs.stream(), trace.keys().stream().limit(keyCount)).toList();
      return new Part(new Call(name, builder.build(all, outputs, updates)), keyCount);
    }
  }

  /** Runs {@code body} once, on stand-ins for the arguments. */
  TracedFunction(
      String name, List<NDArray> arguments, Keys keys, UnaryOperator<List<NDArray>> body) {
    context = contextOf(arguments);
    var tracing = new Tracing(name, arguments, keys, context);
    Trace trace = tracing.trace;
    try {
      List<Ref> outputs;
      Owner scope = Owner.open();
      try {
        outputs =
            trace
                .run(() -> body.apply(tracing.standIns.stream().map(Handles::wrap).toList()))
                .stream()
                .map(output -> trace.read(name, Handles.value(output)))
                .toList();
      } finally {
        scope.close();
      }
      var writable = new ArrayList<>(tracing.standIns);
      var constantInputs = new ArrayList<Ref>();
      for (Trace.Capture capture : trace.captured()) {
        if (capture.source().isClosed()) {
          constants.add(new Stored(capture.tensor().retain(), null));
          constantInputs.add(capture.standIn().input());
        } else {
          captured.add(capture.source());
          writable.add(capture.standIn());
        }
      }
      List<Ref> inputs =
          Stream.concat(writable.stream().map(Traced::input), constantInputs.stream()).toList();
      // A caller who wrote to a returned constant would change every later call.
      List<Ref> results =
          outputs.stream()
              .map(
                  output ->
                      constantInputs.contains(output.root())
                          ? tracing.builder.emit(Elementwise.copy(output.type()), output)
                          : output)
              .toList();
      whole = tracing.part(inputs, trace.keys().size(), results, Traced.updates(writable));
      probes =
          tracing.measurements.stream()
              .map(each -> tracing.part(inputs, each.keyCount, List.of(each.size), List.of()))
              .toList();
      sizes = tracing.measurements.stream().map(Measurement::result).toList();
    } finally {
      trace.captured().forEach(capture -> capture.tensor().release());
    }
  }

  private static Context contextOf(List<NDArray> arguments) {
    return arguments.stream()
        .map(NDArray::context)
        .filter(each -> !each.equals(Context.cpu()))
        .findFirst()
        .orElse(Context.cpu());
  }

  /** Whether an array that it captured has been closed, so that it must be traced again. */
  boolean isStale() {
    return captured.stream().anyMatch(Stored::isClosed);
  }

  /** The sizes that depend on the data, as they were when it was traced. */
  List<Long> sizes() {
    return sizes;
  }

  /** Returns one of those sizes for other arguments, which must agree on the sizes before it. */
  long measure(int position, List<NDArray> arguments, Keys keys) {
    try {
      return readSize(probes.get(position), inputs(arguments), keys, context);
    } finally {
      Reference.reachabilityFence(arguments);
    }
  }

  List<NDArray> call(List<NDArray> arguments, Keys keys) {
    List<Value> inputs = inputs(arguments);
    try {
      Aliasing.refuseOverlappingWrites(whole.call, inputs);
      return run(whole, inputs, keys, context);
    } finally {
      Reference.reachabilityFence(arguments);
    }
  }

  private List<Value> inputs(List<NDArray> arguments) {
    var inputs = new ArrayList<>(Handles.values(arguments));
    inputs.addAll(captured);
    inputs.addAll(constants);
    return inputs;
  }

  private static long readSize(Part probe, List<Value> inputs, Keys keys, Context context) {
    return Modes.current()
        .aside(
            () -> {
              try (NDArray size = run(probe, inputs, keys, context).getFirst()) {
                return size.toLongArray()[0];
              }
            });
  }

  private static List<NDArray> run(Part part, List<Value> inputs, Keys keys, Context context) {
    List<Value> all = Stream.concat(inputs.stream(), keys.first(part.keyCount).stream()).toList();
    return Ops.DISPATCHER
        .apply(part.call, all, context.equals(Context.cpu()) ? null : context)
        .stream()
        .map(Handles::wrap)
        .toList();
  }

  @Override
  protected void dispose() {
    constants.forEach(Stored::close);
  }
}
