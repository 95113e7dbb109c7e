package dev.hadron.gluon.optim;

import dev.hadron.NDArray;
import dev.hadron.gluon.internal.Require;
import java.util.List;

/**
 * Gradient descent with Nesterov's momentum. As in MXNet, the decay that it remembers is that of
 * the new weight.
 */
public final class Nag extends StandardOptimizer<Nag> {
  private double momentum;

  private Nag(double learningRate) {
    super(learningRate);
  }

  /** Returns the optimizer with its usual settings. */
  public static Nag of(double learningRate) {
    return new Nag(learningRate);
  }

  /** Sets the momentum, 0 by default. */
  public Nag momentum(double momentum) {
    Nag copy = copy();
    copy.momentum = Require.fraction(name(), "momentum", momentum);
    return copy;
  }

  @Override
  public List<NDArray> initialState(NDArray weight) {
    return zeros(momentum == 0 ? 0 : 1, weight);
  }

  @Override
  public Result update(Step step) {
    NDArray change = clippedThenDecayed(step).mul(step.rate());
    if (momentum == 0) {
      return new Result(step.weight().sub(change), List.of());
    }
    NDArray coasting = step.state().getFirst().mul(momentum);
    NDArray weight = step.weight().add(coasting.sub(change).mul(momentum)).sub(change);
    return new Result(
        weight,
        List.of(coasting.sub(decayed(clipped(step.gradient()), weight, step).mul(step.rate()))));
  }
}
