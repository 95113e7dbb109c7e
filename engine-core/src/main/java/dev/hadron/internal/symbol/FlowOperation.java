package dev.hadron.internal.symbol;

import dev.hadron.NDArray;
import dev.hadron.internal.flow.Branch;
import dev.hadron.internal.flow.Flow;
import dev.hadron.internal.flow.Flows;
import dev.hadron.internal.flow.Foreach;
import dev.hadron.internal.flow.WhileLoop;
import dev.hadron.internal.ir.TensorType;
import dev.hadron.internal.ops.Handles;
import dev.hadron.internal.ops.symbolic.Deferral;
import dev.hadron.internal.ops.symbolic.Operation;
import dev.hadron.internal.ops.symbolic.Placeholder;
import dev.hadron.internal.ops.symbolic.Port;
import dev.hadron.internal.ops.symbolic.Role;
import dev.hadron.internal.ops.symbolic.Vertex;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.function.BinaryOperator;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A loop or a branch. It takes the flow's operands, then the values that its bodies capture.
 *
 * @param followsMxnet whether it was read from a file or written for one, and not composed in Java
 */
public record FlowOperation(Flow flow, List<Subgraph> bodies, boolean followsMxnet)
    implements Operation {
  /** Runs Java's bodies once, on placeholders, and adds the vertex that they make. */
  public static List<NDArray> compose(Flow flow, List<Flow.Body> bodies, List<NDArray> operands) {
    var inputs =
        new ArrayList<>(
            operands.stream().map(operand -> Placeholder.of(flow.name(), operand)).toList());
    List<TensorType> types =
        inputs.stream().allMatch(input -> input.knownType() != null)
            ? flow.argumentTypes(inputs.stream().map(Placeholder::type).toList()).getFirst()
            : null;
    var captured = new ArrayList<Port>();
    var subgraphs = new ArrayList<Subgraph>();
    List<NDArray> results = List.of();
    for (Flow.Body body : bodies) {
      List<Port> arguments =
          IntStream.range(0, operands.size())
              .mapToObj(i -> Subgraph.variable(i).output(0))
              .toList();
      Predicate<Vertex> isNew = Vertex.madeFromNowOn();
      for (int i = 0; types != null && i < types.size(); i++) {
        arguments.get(i).vertex().noteTypes(List.of(types.get(i)));
      }
      results =
          body.apply(arguments.stream().map(port -> Handles.wrap(new Placeholder(port))).toList());
      subgraphs.add(
          cut(
              results.stream().map(result -> Placeholder.of(flow.name(), result).port()).toList(),
              arguments,
              isNew.and(vertex -> !vertex.isVariable()),
              captured));
    }
    captured.forEach(port -> inputs.add(new Placeholder(port)));
    return Deferral.add(
        "",
        new FlowOperation(flow, List.copyOf(subgraphs), false),
        inputs,
        OptionalInt.of(results.size()),
        Map.of());
  }

  /** Copies the vertices that a body made, with a variable for each value from outside. */
  private static Subgraph cut(
      List<Port> heads, List<Port> arguments, Predicate<Vertex> isInside, List<Port> captured) {
    var copies = new HashMap<Vertex, Vertex>();
    UnaryOperator<Port> inside =
        port -> {
          Vertex copy = copies.get(port.vertex());
          if (copy != null || arguments.contains(port)) {
            return copy != null ? copy.output(port.output()) : port;
          }
          if (!captured.contains(port)) {
            captured.add(port);
          }
          return Subgraph.variable(arguments.size() + captured.indexOf(port)).output(0);
        };
    Dag.inOrder(heads, isInside)
        .forEach(
            vertex ->
                copies.put(
                    vertex,
                    vertex.with(vertex.name(), vertex.inputs().stream().map(inside).toList())));
    List<Port> outputs = heads.stream().map(inside).toList();
    return Subgraph.of(outputs, arguments.size() + captured.size());
  }

  @Override
  public String name() {
    return switch (flow) {
      case Foreach _ -> "_foreach";
      case WhileLoop _ -> "_while_loop";
      case Branch _ -> "_cond";
    };
  }

  @Override
  public List<NDArray> apply(List<NDArray> inputs) {
    List<NDArray> captured = inputs.subList(flow.operandCount(), inputs.size());
    return Flows.apply(
        flow,
        bodies.stream()
            .<Flow.Body>map(
                body ->
                    arguments ->
                        Evaluation.ofBody(
                            body.dag(),
                            body.bind(
                                Stream.concat(arguments.stream(), captured.stream()).toList())))
            .toList(),
        inputs.subList(0, flow.operandCount()));
  }

  @Override
  public Role role(int input) {
    return bodies.stream()
        .flatMap(
            body ->
                body.positions().keySet().stream()
                    .filter(name -> input >= flow.operandCount() && body.position(name) == input)
                    .map(body.dag()::role))
        .reduce(Role.DATA, BinaryOperator.maxBy(Comparator.naturalOrder()));
  }

  /** MXNet's loops must also read each of their operands. */
  boolean hasMxnetForm() {
    return followsMxnet
        && IntStream.range(0, flow.operandCount())
            .allMatch(bodies.getLast().positions()::containsValue);
  }

  /**
   * Returns the types that the bodies expect of the captured values, by their positions among the
   * inputs.
   */
  Map<Integer, TensorType> expectedTypes(List<@Nullable TensorType> inputs) {
    var operands = new ArrayList<TensorType>();
    for (TensorType operand : inputs.subList(0, flow.operandCount())) {
      if (operand == null) {
        return Map.of();
      }
      operands.add(operand);
    }
    List<@Nullable TensorType> given = new ArrayList<>(flow.argumentTypes(operands).getFirst());
    given.addAll(inputs.subList(operands.size(), inputs.size()));
    var expected = new HashMap<Integer, TensorType>();
    for (Subgraph body : bodies) {
      var inference = new Inference(body.dag(), body.bind(given));
      body.dag()
          .variables()
          .forEach(
              (name, variable) ->
                  inference
                      .type(variable.output(0))
                      .filter(_ -> body.position(name) >= operands.size())
                      .ifPresent(type -> expected.putIfAbsent(body.position(name), type)));
    }
    return expected;
  }
}
