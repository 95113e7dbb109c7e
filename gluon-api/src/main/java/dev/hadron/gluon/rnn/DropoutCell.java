package dev.hadron.gluon.rnn;

import dev.hadron.NDArray;
import dev.hadron.gluon.nn.Dropout;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** {@link Dropout} for a place in a {@link SequentialCell}. It has no states. */
public final class DropoutCell extends RecurrentCell {
  private final Dropout dropout;

  private DropoutCell(double rate) {
    dropout = child("dropout", Dropout.of(rate));
  }

  /** Returns a cell that in training mode zeroes each element with this probability. */
  public static DropoutCell of(double rate) {
    return new DropoutCell(rate);
  }

  @Override
  public List<Integer> stateSizes() {
    return List.of();
  }

  @Override
  protected Stateful step(NDArray x, List<NDArray> states) {
    return Stateful.of(dropout.apply(x));
  }

  @Override
  Stateful scan(NDArray x, List<NDArray> states, @Nullable NDArray lengths) {
    return step(Steps.zeroPastTheEnd(x, lengths), states);
  }
}
