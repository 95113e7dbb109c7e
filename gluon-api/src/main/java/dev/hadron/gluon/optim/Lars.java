package dev.hadron.gluon.optim;

import dev.hadron.NDArray;
import dev.hadron.NDArrays;
import dev.hadron.gluon.internal.Require;
import java.util.List;

/**
 * Gradient descent whose rate, for each parameter, follows the ratio of its weight's norm to its
 * gradient's. As in Gluon that includes biases, and the momentum is rescaled when the rate changes.
 */
public final class Lars extends StandardOptimizer<Lars> {
  private double momentum;
  private double eta = 0.001;
  private double epsilon;

  private Lars(double learningRate) {
    super(learningRate);
  }

  /** Returns the optimizer with its usual settings. */
  public static Lars of(double learningRate) {
    return new Lars(learningRate);
  }

  /** Sets the momentum, 0 by default. */
  public Lars momentum(double momentum) {
    Lars copy = copy();
    copy.momentum = Require.fraction(name(), "momentum", momentum);
    return copy;
  }

  /** Sets the factor of the ratio, 0.001 by default. */
  public Lars eta(double eta) {
    Lars copy = copy();
    copy.eta = Require.positive(name(), "eta", eta);
    return copy;
  }

  /** Sets what is added to the gradient's norm, 0 by default. */
  public Lars epsilon(double epsilon) {
    Lars copy = copy();
    copy.epsilon = Require.atLeast(name(), "epsilon", epsilon, 0);
    return copy;
  }

  @Override
  public List<NDArray> initialState(NDArray weight) {
    return zeros(momentum == 0 ? 0 : 1, weight);
  }

  @Override
  public Coefficients coefficients(Clock clock) {
    return clock.giving(
        clock.rate(),
        clock.update() > 1 && clock.previousRate() > 0
            ? momentum * clock.rate() / clock.previousRate()
            : momentum);
  }

  @Override
  public Result update(Step step) {
    NDArray weights = step.weight().norm();
    NDArray gradients = step.gradient().norm();
    NDArray trust =
        NDArrays.where(
            weights.and(gradients),
            weights.mul(eta).div(gradients.add(weights.mul(decay(step))).add(epsilon)),
            1);
    return descend(
        step.weight(),
        clippedThenDecayed(step).mul(step.rate().mul(trust)),
        step.state(),
        velocity -> velocity.mul(step.coefficients().get(1)));
  }
}
