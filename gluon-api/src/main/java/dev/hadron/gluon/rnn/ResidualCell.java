package dev.hadron.gluon.rnn;

import static dev.hadron.internal.ops.Refusals.requireShape;

import dev.hadron.NDArray;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Adds the input to the output of {@code base_cell}, whose states it leaves as they are. */
public final class ResidualCell extends RecurrentCell {
  private final RecurrentCell base;

  private ResidualCell(RecurrentCell base) {
    this.base = child("base_cell", base);
  }

  /** Returns a cell around one whose output has the size of its input. */
  public static ResidualCell of(RecurrentCell base) {
    return new ResidualCell(base);
  }

  @Override
  public List<Integer> stateSizes() {
    return base.stateSizes();
  }

  @Override
  protected int outputSize() {
    return base.outputSize();
  }

  @Override
  protected Stateful step(NDArray x, List<NDArray> states) {
    return plus(base.apply(new Stateful(x, states)), x);
  }

  @Override
  Stateful scan(NDArray x, List<NDArray> states, @Nullable NDArray lengths) {
    return plus(base.scan(x, states, lengths), Steps.zeroPastTheEnd(x, lengths));
  }

  private static Stateful plus(Stateful result, NDArray x) {
    requireShape("ResidualCell: to be added to the input, the output", result.data(), x.shape());
    return new Stateful(result.data().add(x), result.states());
  }
}
