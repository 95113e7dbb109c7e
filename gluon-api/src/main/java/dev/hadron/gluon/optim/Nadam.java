package dev.hadron.gluon.optim;

import dev.hadron.NDArray;
import dev.hadron.gluon.internal.Require;
import java.util.List;

/**
 * Adam with Nesterov's momentum. As in MXNet, one schedule of momentum serves all parameters, and
 * each of their updates advances it.
 */
public final class Nadam extends StandardOptimizer<Nadam> {
  private double beta1 = 0.9;
  private double beta2 = 0.999;
  private double epsilon = 1e-8;
  private double scheduleDecay = 0.004;

  private Nadam(double learningRate) {
    super(learningRate);
  }

  /** Returns the optimizer with its usual settings. */
  public static Nadam of(double learningRate) {
    return new Nadam(learningRate);
  }

  /** Sets how slowly the mean and the scale of the gradient move, 0.9 and 0.999 by default. */
  public Nadam betas(double beta1, double beta2) {
    Nadam copy = copy();
    copy.beta1 = Require.fraction(name(), "first beta", beta1);
    copy.beta2 = Require.fraction(name(), "second beta", beta2);
    return copy;
  }

  /** Sets what keeps the divisor above zero, 1e-8 by default. */
  public Nadam epsilon(double epsilon) {
    Nadam copy = copy();
    copy.epsilon = Require.positive(name(), "epsilon", epsilon);
    return copy;
  }

  /** Sets how fast the momentum rises, 0.004 by default. */
  public Nadam scheduleDecay(double scheduleDecay) {
    Nadam copy = copy();
    copy.scheduleDecay = Require.atLeast(name(), "schedule decay", scheduleDecay, 0);
    return copy;
  }

  @Override
  public List<NDArray> initialState(NDArray weight) {
    return zeros(2, weight);
  }

  @Override
  public Coefficients coefficients(Clock clock) {
    double now = momentumAt(clock.update());
    double next = momentumAt(clock.update() + 1);
    double product = clock.carried() * now;
    return new Coefficients(
        List.of(
            clock.rate(),
            (1 - now) / (1 - product),
            next / (1 - product * next),
            1 / correction(beta2, clock)),
        product);
  }

  /** From Dozat, "Incorporating Nesterov momentum into Adam" (2016). */
  private double momentumAt(long update) {
    return beta1 * (1 - 0.5 * Math.pow(0.96, (double) update * scheduleDecay));
  }

  @Override
  public Result update(Step step) {
    NDArray gradient = decayedThenClipped(step);
    List<NDArray> moments = moments(step, gradient, beta1, beta2);
    List<NDArray> c = step.coefficients();
    NDArray ahead = gradient.mul(c.get(1)).add(moments.get(0).mul(c.get(2)));
    return new Result(
        step.weight()
            .sub(ahead.mul(step.rate()).div(moments.get(1).mul(c.get(3)).sqrt().add(epsilon))),
        moments);
  }
}
