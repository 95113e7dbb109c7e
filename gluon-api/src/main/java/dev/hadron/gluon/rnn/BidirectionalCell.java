package dev.hadron.gluon.rnn;

import dev.hadron.NDArray;
import dev.hadron.NDArrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A cell, {@code l_cell}, that reads forwards and one, {@code r_cell}, that reads backwards. Their
 * outputs are joined, and its states are theirs, in that order. It can only be unrolled.
 */
public final class BidirectionalCell extends RecurrentCell {
  private final RecurrentCell forwards;
  private final RecurrentCell backwards;

  private BidirectionalCell(RecurrentCell forwards, RecurrentCell backwards) {
    this.forwards = child("l_cell", forwards);
    this.backwards = child("r_cell", backwards);
  }

  /** Returns the pair. */
  public static BidirectionalCell of(RecurrentCell forwards, RecurrentCell backwards) {
    return new BidirectionalCell(forwards, backwards);
  }

  @Override
  public List<Integer> stateSizes() {
    return Stream.concat(forwards.stateSizes().stream(), backwards.stateSizes().stream()).toList();
  }

  @Override
  protected int outputSize() {
    return forwards.outputSize() + backwards.outputSize();
  }

  @Override
  protected Stateful step(NDArray x, List<NDArray> states) {
    throw new IllegalStateException(
        "BidirectionalCell: it needs whole sequences, and cannot take one step. Call unroll, and"
            + " put any ZoneoutCell inside it.");
  }

  @Override
  Stateful scan(NDArray x, List<NDArray> states, @Nullable NDArray lengths) {
    int count = forwards.stateSizes().size();
    Stateful left = forwards.scan(x, states.subList(0, count), lengths);
    Stateful right =
        backwards.scan(Steps.reverse(x, lengths), states.subList(count, states.size()), lengths);
    return new Stateful(
        NDArrays.concat(List.of(left.data(), Steps.reverse(right.data(), lengths)), 2),
        Stream.concat(left.states().stream(), right.states().stream()).toList());
  }
}
