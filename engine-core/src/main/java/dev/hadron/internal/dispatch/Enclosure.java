package dev.hadron.internal.dispatch;

import dev.hadron.internal.ir.TensorType;
import dev.hadron.internal.ir.graph.Graph;
import dev.hadron.internal.ir.graph.GraphBuilder;
import dev.hadron.internal.ir.graph.InPlace;
import dev.hadron.internal.ir.graph.Node;
import dev.hadron.internal.ir.graph.Ref;
import dev.hadron.internal.ir.primitive.Elementwise;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Traces the bodies of one loop or branch, each to a graph of its own. What any of them reads from
 * the enclosing trace becomes a further input of all of them.
 */
public final class Enclosure {
  /**
   * One body.
   *
   * @param graph takes the arguments, the {@link #captured} values, then the keys
   */
  public record Body(Graph graph, int keyCount) {}

  private record Draft(
      GraphBuilder builder, Trace trace, List<Traced> arguments, List<Ref> outputs) {}

  private final String name;
  private final Trace outer;
  private final List<Draft> drafts = new ArrayList<>();
  private final Set<Traced.Cell> cells = new LinkedHashSet<>();

  public Enclosure(String name, Trace outer) {
    this.name = name;
    this.outer = outer;
  }

  /** Runs a body on stand-ins, and returns the types of its results. */
  public List<TensorType> trace(List<TensorType> argumentTypes, UnaryOperator<List<Value>> body) {
    var builder = new GraphBuilder();
    Trace trace = outer.enclosed(builder);
    List<Traced> arguments =
        argumentTypes.stream().map(type -> trace.wrap(Node.input(type))).toList();
    List<Ref> outputs =
        trace.run(() -> Trace.inLayer("", () -> body.apply(List.copyOf(arguments)))).stream()
            .map(output -> trace.read(name, output))
            .toList();
    if (!Traced.updates(arguments).isEmpty()) {
      throw new IllegalStateException(
          name + ": a traced body cannot write in place to its arguments. Return new states.");
    }
    drafts.add(new Draft(builder, trace, arguments, outputs));
    cells.addAll(trace.imported().keySet());
    return outputs.stream().map(Ref::type).toList();
  }

  /** The enclosing trace's arrays that a body reads or writes. */
  public List<Value> captured() {
    return cells.stream().<Value>map(cell -> new Traced(outer, cell)).toList();
  }

  /** Whether one of the {@link #captured} arrays shares its storage with any of these. */
  public boolean isAmong(Value captured, List<Value> others) {
    Traced.Cell cell = outer.traced(name, captured).cell();
    return others.stream().anyMatch(other -> outer.traced(name, other).cell().equals(cell));
  }

  public List<Body> bodies() {
    return drafts.stream().map(this::finish).toList();
  }

  /** Gives one of the {@link #captured} arrays the content that the bodies left in it. */
  public void write(Value captured, Value content) {
    outer.apply(
        new InPlace(Elementwise.copy(content.type()), false), List.of(captured, content), false);
  }

  private Body finish(Draft draft) {
    var given = new ArrayList<>(draft.arguments);
    cells.forEach(cell -> given.add(draft.trace.standInFor(cell)));
    List<Ref> inputs =
        Stream.concat(given.stream().map(Traced::input), draft.trace.keys().stream()).toList();
    return new Body(
        draft.builder.build(inputs, draft.outputs, Traced.updates(given)),
        draft.trace.keys().size());
  }
}
