package dev.hadron.gluon.rnn;

import static java.util.Objects.requireNonNull;

import dev.hadron.NDArray;
import dev.hadron.gluon.Parameter;
import dev.hadron.gluon.internal.Require;
import dev.hadron.gluon.nn.Activation;
import java.util.List;

/**
 * Long short-term memory. Its states are the output and the memory, and its weights' rows are those
 * of the input, forget, candidate and output gates.
 */
public final class LstmCell extends BasicCell {
  private static final String NAME = "LstmCell";

  private final Activation activation;
  private final Activation gate;

  private LstmCell(
      int units, long features, int projection, Activation activation, Activation gate) {
    super(NAME, 4, units, features, projection);
    this.activation = requireNonNull(activation, "activation");
    this.gate = requireNonNull(gate, "activation");
  }

  LstmCell(int units, long features, int projection) {
    this(units, features, projection, Activation.tanh(), Activation.sigmoid());
  }

  /** Returns a cell with a memory of this size. */
  public static LstmCell of(int units) {
    return new LstmCell(units, Parameter.DEFERRED, 0);
  }

  /** Sets the number of features, so that the weights exist before the first call. */
  public LstmCell inUnits(int features) {
    return new LstmCell(units, checkedFeatures(NAME, features), projection, activation, gate);
  }

  /** Maps the output to this size by {@code h2r_weight}, as Gluon's {@code LSTMPCell} does. */
  public LstmCell projection(int size) {
    return new LstmCell(
        units, features, Require.atLeast(NAME, "projection's size", size, 1), activation, gate);
  }

  /** Sets the activation of the candidate and of the memory, tanh by default. */
  public LstmCell activation(Activation activation) {
    return new LstmCell(units, features, projection, activation, gate);
  }

  /** Sets the activation of the other three gates, sigmoid by default. */
  public LstmCell recurrentActivation(Activation activation) {
    return new LstmCell(units, features, projection, this.activation, activation);
  }

  @Override
  public List<Integer> stateSizes() {
    return List.of(projection > 0 ? projection : units, units);
  }

  @Override
  protected Stateful step(NDArray x, List<NDArray> states) {
    List<NDArray> gates = fromInput(x).add(fromState(states)).split(4, 1);
    NDArray written = gate.apply(gates.get(0)).mul(activation.apply(gates.get(2)));
    NDArray memory = gate.apply(gates.get(1)).mul(states.get(1)).add(written);
    NDArray output = project(gate.apply(gates.get(3)).mul(activation.apply(memory)));
    return new Stateful(output, List.of(output, memory));
  }
}
