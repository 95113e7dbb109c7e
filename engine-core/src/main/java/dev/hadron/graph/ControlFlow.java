package dev.hadron.graph;

import static dev.hadron.internal.ops.Refusals.require;
import static java.util.Objects.requireNonNull;

import dev.hadron.NDArray;
import dev.hadron.internal.flow.Branch;
import dev.hadron.internal.flow.Flow;
import dev.hadron.internal.flow.Flows;
import dev.hadron.internal.flow.Foreach;
import dev.hadron.internal.flow.WhileLoop;
import dev.hadron.internal.hybrid.Hybrid;
import dev.hadron.internal.hybrid.Nest;
import dev.hadron.internal.ops.symbolic.Placeholder;
import dev.hadron.internal.symbol.FlowOperation;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Loops and branches that depend on arrays. They have gradients, can be nested, and mean the same
 * eagerly, in a hybridized block and in a {@link Symbol}.
 *
 * {@snippet :
 * Step sums = ControlFlow.foreach(List.of(rows), List.of(zero), (row, total) -> {
 *   NDArray next = total.getFirst().add(row.getFirst());
 *   return new Step(List.of(next), List.of(next));
 * });
 * }
 *
 * <p>A body may read arrays from outside, such as parameters. It runs in a scope of its own, so it
 * hands on only what it returns. In a graph it is traced once, however many steps there are.
 * Results are new arrays.
 */
public final class ControlFlow {
  /**
   * What one step of a loop gives, and what the whole loop gives.
   *
   * @param outputs of a loop, those of its steps, stacked along a new first axis
   * @param states for the next step, which must keep their shapes and dtypes; of a loop, the last
   *     ones
   */
  public record Step(List<NDArray> outputs, List<NDArray> states) {
    /** Copies the lists. */
    public Step {
      outputs = List.copyOf(outputs);
      states = List.copyOf(states);
    }
  }

  private ControlFlow() {}

  /**
   * Runs a body for each position of the sequences' first axis.
   *
   * @param body takes each sequence's slice, without that axis, and the states
   */
  public static Step foreach(
      List<NDArray> sequences,
      List<NDArray> states,
      BiFunction<List<NDArray>, List<NDArray>, Step> body) {
    int count = sequences.size();
    var loop = new Foreach(count, states.size(), false);
    return split(
        apply(
            loop,
            List.of(
                x ->
                    flatten(
                        loop,
                        body.apply(x.subList(0, count), x.subList(count, x.size())),
                        loop.stateCount())),
            Stream.concat(sequences.stream(), states.stream()).toList(),
            false),
        states.size());
  }

  /**
   * Runs a body while a condition holds, and at most {@code maxIterations} times. The caller waits
   * for each condition. The outputs always have {@code maxIterations} rows; those of steps that
   * were not taken are zeros.
   *
   * @param condition gives one element, which holds unless it is zero
   */
  public static Step whileLoop(
      List<NDArray> states,
      Function<List<NDArray>, NDArray> condition,
      Function<List<NDArray>, Step> body,
      int maxIterations) {
    var loop = new WhileLoop(states.size(), maxIterations);
    return split(
        apply(
            loop,
            List.of(
                x -> List.of(condition.apply(x)),
                x -> flatten(loop, body.apply(x), loop.stateCount())),
            List.copyOf(states),
            false),
        states.size());
  }

  /**
   * Runs one of two branches, and only that one. The caller waits for the condition.
   *
   * @param condition one element, which holds unless it is zero
   * @param <T> an array, or records and lists of arrays; in a graph, both branches must give the
   *     same shapes
   */
  public static <T> T cond(NDArray condition, Supplier<T> then, Supplier<T> otherwise) {
    var structures = new ArrayList<Nest>();
    Function<Supplier<T>, Flow.Body> branch =
        body ->
            _ -> {
              var arrays = new ArrayList<NDArray>();
              structures.add(
                  Nest.takeApartUntyped(
                      requireNonNull(body.get(), "cond: a branch returned null"), arrays));
              require(
                  structures.getLast().equals(structures.getFirst()),
                  "cond: in a graph, both branches must nest their arrays alike, with equal values"
                      + " beside them");
              require(!arrays.isEmpty(), "cond: a branch must return an array");
              return arrays;
            };
    List<NDArray> results =
        apply(
            new Branch(),
            List.of(_ -> List.of(condition), branch.apply(then), branch.apply(otherwise)),
            List.of(),
            Placeholder.isOne(condition));
    return Hybrid.build(structures.getFirst(), results);
  }

  private static List<NDArray> apply(
      Flow flow, List<Flow.Body> bodies, List<NDArray> operands, boolean isSymbolic) {
    return isSymbolic || Placeholder.isAmong(operands)
        ? FlowOperation.compose(flow, bodies, operands)
        : Flows.apply(flow, bodies, operands);
  }

  private static List<NDArray> flatten(Flow loop, Step step, int stateCount) {
    require(
        step.states().size() == stateCount,
        "%s: a step must return %d states, but returned %d",
        loop.name(),
        stateCount,
        step.states().size());
    require(
        stateCount + step.outputs().size() > 0,
        "%s: a step must return an output or a state",
        loop.name());
    return Stream.concat(step.outputs().stream(), step.states().stream()).toList();
  }

  private static Step split(List<NDArray> results, int stateCount) {
    return new Step(
        results.subList(0, results.size() - stateCount),
        results.subList(results.size() - stateCount, results.size()));
  }
}
