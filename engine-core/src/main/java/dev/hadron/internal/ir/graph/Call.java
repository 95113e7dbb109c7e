package dev.hadron.internal.ir.graph;

import dev.hadron.internal.ir.Op;
import dev.hadron.internal.ir.TensorType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A whole graph as one operator. Compared by identity, so that finding its plan takes constant
 * time.
 */
public final class Call implements Op {
  /** What a higher layer keeps for one call, between its runs. */
  public interface Keeper {
    Keeper forDerivedCall();
  }

  private final String name;
  private final Graph graph;
  private final List<?> settings;
  private final @Nullable Call returningUpdates;
  private final @Nullable Keeper keeper;

  public Call(String name, Graph graph) {
    this(name, graph, List.of());
  }

  public Call(String name, Graph graph, List<?> settings) {
    this(name, graph, settings, null);
  }

  private Call(String name, Graph graph, List<?> settings, @Nullable Keeper keeper) {
    this.keeper = keeper;
    this.name = name;
    this.graph = graph;
    this.settings = settings;
    this.returningUpdates =
        graph.updates().isEmpty()
            ? null
            : new Call(name, new Graph(graph.inputs(), graph.nodes(), graph.results(), List.of()));
  }

  /** Returns the call of a graph that was made from an operator, which is kept as that is. */
  public static Call derivedFrom(Op source, String name, Graph graph) {
    Keeper keeper = source instanceof Call call ? call.keeper : null;
    return new Call(name, graph, List.of(), keeper == null ? null : keeper.forDerivedCall());
  }

  public Call keptBy(Keeper other) {
    return new Call(name, graph, settings, other);
  }

  public @Nullable Keeper keeper() {
    return keeper;
  }

  /** The arguments, other than arrays, of the function that it was traced from. */
  public List<?> settings() {
    return settings;
  }

  @Override
  public String name() {
    return name;
  }

  public Graph graph() {
    return graph;
  }

  /**
   * The form for a node of another graph: it writes nothing, and has the updates' values as last
   * outputs.
   */
  public Call returningUpdates() {
    return returningUpdates != null ? returningUpdates : this;
  }

  @Override
  public List<TensorType> infer(List<TensorType> inputs) {
    List<TensorType> expected = graph.inputs().stream().map(Ref::type).toList();
    if (!inputs.equals(expected)) {
      throw refuse("was traced for " + expected + ", but has " + inputs);
    }
    return graph.outputs().stream().map(Ref::type).toList();
  }
}
