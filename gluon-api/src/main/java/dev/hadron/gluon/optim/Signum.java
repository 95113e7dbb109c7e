package dev.hadron.gluon.optim;

import dev.hadron.NDArray;
import dev.hadron.gluon.internal.Require;
import java.util.List;

/**
 * Steps by the sign of the gradient's moving average, or with no momentum by that of the gradient.
 */
public final class Signum extends StandardOptimizer<Signum> {
  private double momentum = 0.9;
  private double decoupledDecay;

  private Signum(double learningRate) {
    super(learningRate);
  }

  /** Returns the optimizer with its usual settings. */
  public static Signum of(double learningRate) {
    return new Signum(learningRate);
  }

  /** Sets the momentum, 0.9 by default. */
  public Signum momentum(double momentum) {
    Signum copy = copy();
    copy.momentum = Require.fraction(name(), "momentum", momentum);
    return copy;
  }

  /** Sets a weight decay that does not pass through the momentum, 0 by default. */
  public Signum decoupledDecay(double decoupledDecay) {
    Signum copy = copy();
    copy.decoupledDecay = Require.atLeast(name(), "decoupled decay", decoupledDecay, 0);
    return copy;
  }

  @Override
  public List<NDArray> initialState(NDArray weight) {
    return zeros(momentum == 0 ? 0 : 1, weight);
  }

  @Override
  public Result update(Step step) {
    NDArray weight = step.weight();
    List<NDArray> state =
        momentum == 0
            ? List.of()
            : List.of(average(step.state().getFirst(), clippedThenDecayed(step), momentum));
    NDArray direction =
        momentum == 0 ? decayed(step.gradient().sign(), weight, step) : state.getFirst().sign();
    return new Result(
        weight.sub(direction.add(weight.mul(decoupledDecay)).mul(step.rate())), state);
  }
}
