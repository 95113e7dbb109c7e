package dev.hadron.internal.hybrid;

import static java.util.Objects.requireNonNull;

import dev.hadron.Context;
import dev.hadron.NDArray;
import dev.hadron.internal.base.Counted;
import dev.hadron.internal.dispatch.Dispatcher;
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
import dev.hadron.internal.memory.Storage;
import dev.hadron.internal.ops.Handles;
import dev.hadron.internal.ops.Ops;
import dev.hadron.internal.runtime.Tensor;
import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A function on arrays, traced for one set of argument types and modes. Stored arrays that it read
 * are inputs of each call, so it sees their present values and gives them gradients.
 */
public final class TracedFunction extends Counted {
  private final Call call;
  private final Context context;

  /** Arrays that outlived the trace, such as parameters. Their owners may close them. */
  private final List<Stored> captured = new ArrayList<>();

  /** Arrays that the function made from Java values while it was traced. It owns these. */
  private final List<Stored> constants = new ArrayList<>();

  private final int keyCount;

  /** Runs {@code body} once, on stand-ins for the arguments. */
  public TracedFunction(
      String name, List<NDArray> arguments, Function<List<NDArray>, List<NDArray>> body) {
    context = contextOf(arguments);
    var builder = new GraphBuilder();
    var trace = new Trace(builder, context, Modes.current().isRecording());
    List<Traced> standIns =
        arguments.stream().map(argument -> trace.wrap(Node.input(Handles.type(argument)))).toList();
    try {
      List<Ref> outputs;
      Owner scope = Owner.open();
      try {
        outputs =
            trace.run(() -> body.apply(standIns.stream().map(Handles::wrap).toList())).stream()
                .map(output -> trace.read(name, Handles.value(output)))
                .toList();
      } finally {
        scope.close();
      }
      keyCount = trace.keys().size();
      call = new Call(name, assemble(builder, trace, standIns, outputs));
    } finally {
      trace.captured().forEach(capture -> capture.tensor().release());
    }
  }

  /** The inputs are the arguments, the captured arrays, the constants and the keys. */
  private Graph assemble(
      GraphBuilder builder, Trace trace, List<Traced> arguments, List<Ref> outputs) {
    var writable = new ArrayList<>(arguments);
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
        Stream.of(writable.stream().map(Traced::input).toList(), constantInputs, trace.keys())
            .flatMap(List::stream)
            .toList();
    List<Graph.Update> updates =
        IntStream.range(0, writable.size())
            .mapToObj(i -> writable.get(i).update(i))
            .flatMap(Optional::stream)
            .toList();
    // A caller who wrote to a returned constant would change every later call.
    List<Ref> results =
        outputs.stream()
            .map(
                output ->
                    constantInputs.contains(output.root())
                        ? builder.emit(Elementwise.copy(output.type()), output)
                        : output)
            .toList();
    return builder.build(inputs, results, updates);
  }

  private static Context contextOf(List<NDArray> arguments) {
    return arguments.stream()
        .map(NDArray::context)
        .filter(each -> !each.equals(Context.cpu()))
        .findFirst()
        .orElse(Context.cpu());
  }

  /** Whether an array that it captured has been closed, so that it must be traced again. */
  public boolean isStale() {
    return captured.stream().anyMatch(Stored::isClosed);
  }

  public List<NDArray> call(List<NDArray> arguments) {
    var inputs = new ArrayList<Value>();
    arguments.forEach(argument -> inputs.add(Handles.value(argument)));
    inputs.addAll(captured);
    inputs.addAll(constants);
    List<Value> keys = Stream.generate(Dispatcher::randomKey).limit(keyCount).toList();
    inputs.addAll(keys);
    try {
      refuseAliasedWrites(inputs);
      return Ops.DISPATCHER
          .apply(call, inputs, context.equals(Context.cpu()) ? null : context)
          .stream()
          .map(Handles::wrap)
          .toList();
    } finally {
      keys.forEach(Value::close);
      Reference.reachabilityFence(arguments);
    }
  }

  /**
   * The graph takes its inputs as separate, so a write to one would not show in another, as it does
   * eagerly.
   */
  private void refuseAliasedWrites(List<Value> inputs) {
    if (call.graph().updates().isEmpty()) {
      return;
    }
    List<Tensor> tensors =
        inputs.stream()
            .map(
                input ->
                    Dispatcher.stored(call.name(), input).borrow(call.name(), tensor -> tensor))
            .toList();
    Map<Storage, List<Tensor>> byStorage =
        tensors.stream().collect(Collectors.groupingBy(Tensor::storage));
    for (Graph.Update update : call.graph().updates()) {
      Tensor target = tensors.get(update.input());
      if (requireNonNull(byStorage.get(target.storage())).stream()
              .filter(target::mayOverlap)
              .count()
          > 1) {
        throw call.refuse(
            "a hybridized block writes to an array, "
                + target.type()
                + ", that overlaps another of its arguments or fields. Pass one of them, and take"
                + " views of it in forward.");
      }
    }
  }

  @Override
  protected void dispose() {
    constants.forEach(Stored::close);
  }
}
