package dev.hadron.gluon.rnn;

import dev.hadron.NDArray;
import dev.hadron.gluon.Parameter;
import java.util.List;

/**
 * The gated recurrent unit. Its one state is its output, and its weights' rows are those of the
 * reset, update and candidate gates. As in cuDNN, the reset comes after the state's product.
 */
public final class GruCell extends BasicCell {
  private static final String NAME = "GruCell";

  GruCell(int units, long features) {
    super(NAME, 3, units, features, 0);
  }

  /** Returns a cell with this many outputs. */
  public static GruCell of(int units) {
    return new GruCell(units, Parameter.DEFERRED);
  }

  /** Sets the number of features, so that the weights exist before the first call. */
  public GruCell inUnits(int features) {
    return new GruCell(units, checkedFeatures(NAME, features));
  }

  @Override
  protected Stateful step(NDArray x, List<NDArray> states) {
    List<NDArray> input = fromInput(x).split(3, 1);
    List<NDArray> state = fromState(states).split(3, 1);
    NDArray reset = input.get(0).add(state.get(0)).sigmoid();
    NDArray update = input.get(1).add(state.get(1)).sigmoid();
    NDArray candidate = input.get(2).add(reset.mul(state.get(2))).tanh();
    NDArray output = candidate.add(update.mul(states.getFirst().sub(candidate)));
    return new Stateful(output, List.of(output));
  }
}
