package dev.hadron.gluon.optim;

import dev.hadron.NDArray;
import dev.hadron.gluon.internal.Require;
import java.util.List;

/** Adam with the largest recent gradient in place of the root mean square. */
public final class Adamax extends StandardOptimizer<Adamax> {
  private double beta1 = 0.9;
  private double beta2 = 0.999;

  private Adamax(double learningRate) {
    super(learningRate);
  }

  /** Returns the optimizer with its usual settings. */
  public static Adamax of(double learningRate) {
    return new Adamax(learningRate);
  }

  /** Sets how slowly the mean and the scale of the gradient move, 0.9 and 0.999 by default. */
  public Adamax betas(double beta1, double beta2) {
    Adamax copy = copy();
    copy.beta1 = Require.fraction(name(), "first beta", beta1);
    copy.beta2 = Require.fraction(name(), "second beta", beta2);
    return copy;
  }

  @Override
  public List<NDArray> initialState(NDArray weight) {
    return zeros(2, weight);
  }

  @Override
  public Coefficients coefficients(Clock clock) {
    return clock.giving(clock.rate() / correction(beta1, clock));
  }

  @Override
  public Result update(Step step) {
    NDArray gradient = decayedThenClipped(step);
    NDArray mean = average(step.state().get(0), gradient, beta1);
    NDArray peak = step.state().get(1).mul(beta2).maximum(gradient.abs());
    // An element that has never had a gradient stays, where MXNet divides 0 by 0.
    return new Result(
        step.weight().sub(mean.mul(step.rate()).div(peak.maximum(Float.MIN_NORMAL))),
        List.of(mean, peak));
  }
}
