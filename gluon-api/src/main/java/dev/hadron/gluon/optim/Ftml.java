package dev.hadron.gluon.optim;

import dev.hadron.NDArray;
import dev.hadron.gluon.internal.Require;
import java.util.List;

/** "Follow the moving leader", of Zheng and Kwok (2017). */
public final class Ftml extends StandardOptimizer<Ftml> {
  private double beta1 = 0.6;
  private double beta2 = 0.999;
  private double epsilon = 1e-8;

  private Ftml(double learningRate) {
    super(learningRate);
  }

  /** Returns the optimizer with its usual settings. */
  public static Ftml of(double learningRate) {
    return new Ftml(learningRate);
  }

  /** Sets how slowly the mean and the scale of the gradient move, 0.6 and 0.999 by default. */
  public Ftml betas(double beta1, double beta2) {
    Ftml copy = copy();
    copy.beta1 = Require.fraction(name(), "first beta", beta1);
    copy.beta2 = Require.fraction(name(), "second beta", beta2);
    return copy;
  }

  /** Sets what keeps the divisor above zero, 1e-8 by default. */
  public Ftml epsilon(double epsilon) {
    Ftml copy = copy();
    copy.epsilon = Require.positive(name(), "epsilon", epsilon);
    return copy;
  }

  @Override
  public List<NDArray> initialState(NDArray weight) {
    return zeros(3, weight);
  }

  @Override
  public Coefficients coefficients(Clock clock) {
    return clock.giving(
        correction(beta1, clock) / Math.max(clock.rate(), LEAST_RATE),
        1 / correction(beta2, clock));
  }

  @Override
  public Result update(Step step) {
    NDArray gradient = decayedThenClipped(step);
    NDArray square = average(step.state().get(0), gradient.square(), beta2);
    NDArray scale =
        square.mul(step.coefficients().get(1)).sqrt().add(epsilon).mul(step.coefficients().get(0));
    NDArray leader =
        average(step.state().get(2), gradient, beta1)
            .sub(scale.sub(step.state().get(1).mul(beta1)).mul(step.weight()));
    return new Result(leader.neg().div(scale), List.of(square, scale, leader));
  }
}
