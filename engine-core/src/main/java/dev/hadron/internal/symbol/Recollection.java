package dev.hadron.internal.symbol;

import static java.util.Objects.requireNonNull;

import dev.hadron.NDArray;
import dev.hadron.internal.dispatch.Dispatcher;
import dev.hadron.internal.dispatch.Value;
import dev.hadron.internal.dispatch.tape.Origin;
import dev.hadron.internal.ir.Op;
import dev.hadron.internal.ir.graph.Call;
import dev.hadron.internal.ir.graph.Graph;
import dev.hadron.internal.ops.Handles;
import dev.hadron.internal.ops.Ops;
import dev.hadron.internal.ops.symbolic.Method;
import dev.hadron.internal.ops.symbolic.Port;
import dev.hadron.internal.ops.symbolic.Vertex;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads a recorded computation back as a graph. */
public final class Recollection {
  private static final String USER = "getSymbol";

  private final Map<Origin.Operand, Vertex> variables = new HashMap<>();
  private final Map<Origin, Vertex> calls = new HashMap<>();
  private final Set<String> names;
  private int unnamed;

  private Recollection(Map<String, NDArray> named) {
    names = named.keySet();
    named.forEach(
        (name, array) ->
            variables.put(
                operand(array), Vertex.variable(name, Declared.variable(Handles.type(array)))));
  }

  /**
   * The graph's variables are the named arrays, and the others that came from outside the
   * recording.
   */
  public static Dag of(NDArray head, Map<String, NDArray> named) {
    Origin.Operand result = operand(head);
    if (!(result.source() instanceof Origin.Opaque)
        && !(result.source() instanceof Origin.Result last && last.call().details() != null)) {
      throw new IllegalStateException(
          USER
              + ": nothing is recorded for "
              + Handles.type(head)
              + ". Compute it inside Autograd.record(), and ask before the backward pass.");
    }
    return new Dag(List.of(new Recollection(named).resolve(result)));
  }

  private static Origin.Operand operand(NDArray array) {
    Handles.requireOpen(USER, array);
    return Dispatcher.stored(USER, Handles.value(array)).asOperand();
  }

  /** With a stack of its own, since a recording can be deeper than Java's. */
  private Port resolve(Origin.Operand head) {
    record Visit(Origin call, Origin.Details details, List<Port> inputs) {}
    var path = new ArrayDeque<Visit>();
    Origin.Operand next = head;
    while (true) {
      Origin call =
          next.source() instanceof Origin.Result result
                  && !variables.containsKey(next)
                  && !calls.containsKey(result.call())
              ? result.call()
              : null;
      Origin.Details details = call == null ? null : call.details();
      if (call != null && details != null) {
        path.push(new Visit(call, details, new ArrayList<>()));
      } else if (path.isEmpty()) {
        return port(next);
      } else {
        path.getFirst().inputs.add(port(next));
      }
      if (path.getFirst().inputs.size() == path.getFirst().details.operands().size()) {
        Visit done = path.pop();
        calls.put(
            done.call,
            Vertex.call(
                "", method(done.details.op()), done.inputs, done.details.outputCount(), Map.of()));
      }
      next =
          path.isEmpty()
              ? head
              : path.getFirst().details.operands().get(path.getFirst().inputs.size());
    }
  }

  private Port port(Origin.Operand operand) {
    Vertex variable = variables.get(operand);
    if (variable != null) {
      return variable.output(0);
    }
    return switch (operand.source()) {
      case Origin.Result result when calls.containsKey(result.call()) ->
          requireNonNull(calls.get(result.call())).output(result.output());
      case Origin.Constant(var number) -> source("number", () -> Dispatcher.scalar(number));
      case Origin.Key _ -> source("key", Dispatcher::randomKey);
      case Origin.Opaque(var name) ->
          throw new IllegalStateException(
              USER
                  + ": "
                  + name
                  + " ran as Java code, a copy between devices or a backward pass, which a graph"
                  + " cannot hold. For a CustomFunction, hybridize the block that calls it.");
      case Origin.Result _, Origin.Given _ ->
          variables
              .computeIfAbsent(
                  operand,
                  _ -> Vertex.variable(freshName(), Declared.variable(operand.tensor().type())))
              .output(0);
    };
  }

  private String freshName() {
    return Stream.generate(() -> "var" + unnamed++)
        .filter(name -> !names.contains(name))
        .findFirst()
        .orElseThrow();
  }

  private static Port source(String name, Supplier<Value> value) {
    return Vertex.call(
            "", new Method(name, _ -> List.of(Handles.wrap(value.get()))), List.of(), 1, Map.of())
        .output(0);
  }

  private static Method method(Op op) {
    Set<Integer> updated =
        op instanceof Call call
            ? call.graph().updates().stream().map(Graph.Update::input).collect(Collectors.toSet())
            : Set.of();
    return new Method(op.name(), inputs -> Ops.applyAll(op, inputs), updated);
  }
}
