package dev.hadron.gluon.rnn;

import static java.util.Objects.requireNonNull;

import dev.hadron.NDArray;
import dev.hadron.gluon.Parameter;
import dev.hadron.gluon.nn.Activation;
import java.util.List;

/** Elman's cell, {@code h' = activation(W x + b + U h + c)}. Its one state is its output. */
public final class RnnCell extends BasicCell {
  private static final String NAME = "RnnCell";

  private final Activation activation;

  RnnCell(int units, long features, Activation activation) {
    super(NAME, 1, units, features, 0);
    this.activation = requireNonNull(activation, "activation");
  }

  /** Returns a cell with this many outputs. */
  public static RnnCell of(int units) {
    return new RnnCell(units, Parameter.DEFERRED, Activation.tanh());
  }

  /** Sets the number of features, so that the weights exist before the first call. */
  public RnnCell inUnits(int features) {
    return new RnnCell(units, checkedFeatures(NAME, features), activation);
  }

  /** Sets the activation, tanh by default. */
  public RnnCell activation(Activation activation) {
    return new RnnCell(units, features, activation);
  }

  @Override
  protected Stateful step(NDArray x, List<NDArray> states) {
    NDArray output = activation.apply(fromInput(x).add(fromState(states)));
    return new Stateful(output, List.of(output));
  }
}
