package dev.hadron.gluon.rnn;

import static dev.hadron.internal.ops.Refusals.requireRank;

import dev.hadron.NDArray;
import dev.hadron.NDArrays;
import dev.hadron.Scope;
import dev.hadron.Shape;
import dev.hadron.gluon.Block;
import dev.hadron.graph.ControlFlow;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One step of a recurrent network: from (batch, features) data and states to an output and the next
 * states. For your own, override {@link #stateSizes} and {@link #step}.
 */
public abstract class RecurrentCell extends Block<Stateful, Stateful> {
  /** Makes a cell with no children and no parameters yet. */
  protected RecurrentCell() {}

  /** Returns the size of each state, whose shape is (batch, size). */
  public abstract List<Integer> stateSizes();

  /** Computes one step. The states have been checked, and are all there. */
  protected abstract Stateful step(NDArray x, List<NDArray> states);

  /** Returns the size of the output, which by default is that of the first state. */
  protected int outputSize() {
    return stateSizes().getFirst();
  }

  @Override
  protected final Stateful forward(Stateful input) {
    NDArray x = input.data();
    requireRank(kind() + ": a step's data (batch, features)", x, 2);
    return Scope.call(() -> step(x, orZeros(input.states(), x, x.shape().get(0))));
  }

  /** Runs over sequences from states of zeros, and returns every output and the last states. */
  public final Stateful unroll(NDArray x, SequenceLayout layout) {
    return unroll(x, layout, List.of(), null);
  }

  /** Runs over sequences from these states. */
  public final Stateful unroll(NDArray x, SequenceLayout layout, List<NDArray> states) {
    return unroll(x, layout, states, null);
  }

  /**
   * Runs over sequences that are padded.
   *
   * @param lengths (batch); past its length, a sequence's outputs are zeros and its states stand
   *     still
   */
  public final Stateful unroll(
      NDArray x, SequenceLayout layout, List<NDArray> states, @Nullable NDArray lengths) {
    return layout.timeMajor(
        kind(), x, steps -> scan(steps, orZeros(states, steps, steps.shape().get(1)), lengths));
  }

  /** Unrolls time-major sequences. Cells made of others go through them one by one. */
  Stateful scan(NDArray x, List<NDArray> states, @Nullable NDArray lengths) {
    ControlFlow.Step all =
        ControlFlow.foreach(
            lengths == null ? List.of(x) : List.of(x, Steps.valid(x, lengths)),
            states,
            (now, before) -> {
              Stateful next = apply(new Stateful(now.getFirst(), before));
              return new ControlFlow.Step(
                  List.of(next.data()),
                  lengths == null
                      ? next.states()
                      : choose(_ -> now.getLast(), next.states(), before));
            });
    return new Stateful(Steps.zeroPastTheEnd(all.outputs().getFirst(), lengths), all.states());
  }

  /** Takes each next state where its condition holds, and the earlier one elsewhere. */
  static List<NDArray> choose(
      UnaryOperator<NDArray> condition, List<NDArray> next, List<NDArray> earlier) {
    return IntStream.range(0, next.size())
        .mapToObj(i -> NDArrays.where(condition.apply(next.get(i)), next.get(i), earlier.get(i)))
        .toList();
  }

  private List<NDArray> orZeros(List<NDArray> states, NDArray x, long batch) {
    return States.orZeros(
        kind(), states, stateSizes().stream().map(size -> Shape.of(batch, size)).toList(), x);
  }

  private String kind() {
    return getClass().isAnonymousClass() ? "RecurrentCell" : getClass().getSimpleName();
  }
}
