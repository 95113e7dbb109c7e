package dev.hadron.gluon.rnn;

import static dev.hadron.internal.ops.Refusals.require;

import dev.hadron.NDArray;
import dev.hadron.NDArrays;
import dev.hadron.gluon.internal.Require;
import dev.hadron.gluon.nn.Dropout;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * In training mode, keeps random elements of the output and states of {@code base_cell} as they
 * were a step before. If outputs are zoned out, the last output is one more state, after the
 * base's.
 */
public final class ZoneoutCell extends RecurrentCell {
  private static final String NAME = "ZoneoutCell";

  private final RecurrentCell base;
  private final @Nullable Dropout ofOutputs;
  private final Dropout ofStates;

  private ZoneoutCell(RecurrentCell base, double outputRate, double stateRate) {
    require(!base.stateSizes().isEmpty(), "%s: the base cell needs a state", NAME);
    Require.fraction(NAME, "rate for outputs", outputRate);
    Require.fraction(NAME, "rate for states", stateRate);
    this.base = child("base_cell", base);
    ofOutputs = outputRate > 0 ? child("outputs", Dropout.of(outputRate)) : null;
    ofStates = child("states", Dropout.of(stateRate));
  }

  /**
   * Returns a cell that keeps elements of the output and of the states with these probabilities.
   */
  public static ZoneoutCell of(RecurrentCell base, double outputRate, double stateRate) {
    return new ZoneoutCell(base, outputRate, stateRate);
  }

  @Override
  public List<Integer> stateSizes() {
    return ofOutputs == null
        ? base.stateSizes()
        : Stream.concat(base.stateSizes().stream(), Stream.of(outputSize())).toList();
  }

  @Override
  protected int outputSize() {
    return base.outputSize();
  }

  @Override
  protected Stateful step(NDArray x, List<NDArray> states) {
    List<NDArray> ofBase = states.subList(0, base.stateSizes().size());
    Stateful next = base.apply(new Stateful(x, ofBase));
    var kept = new ArrayList<>(choose(state -> advances(ofStates, state), next.states(), ofBase));
    if (ofOutputs == null) {
      return new Stateful(next.data(), kept);
    }
    kept.add(NDArrays.where(advances(ofOutputs, next.data()), next.data(), states.getLast()));
    return new Stateful(kept.getLast(), kept);
  }

  private static NDArray advances(Dropout dropout, NDArray like) {
    return dropout.apply(like.onesLike()).gt(0);
  }
}
