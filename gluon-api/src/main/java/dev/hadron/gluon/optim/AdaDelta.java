package dev.hadron.gluon.optim;

import dev.hadron.NDArray;
import dev.hadron.gluon.internal.Require;
import java.util.List;

/**
 * Scales each step by the ratio of recent steps to recent gradients. As in MXNet, it has no
 * learning rate, so schedules do not reach it.
 */
public final class AdaDelta extends StandardOptimizer<AdaDelta> {
  private double rho = 0.9;
  private double epsilon = 1e-5;

  private AdaDelta() {
    super(1);
  }

  /** Returns the optimizer with its usual settings. */
  public static AdaDelta of() {
    return new AdaDelta();
  }

  /** Sets how slowly the averages move, 0.9 by default. */
  public AdaDelta rho(double rho) {
    AdaDelta copy = copy();
    copy.rho = Require.fraction(name(), "rho", rho);
    return copy;
  }

  /** Sets what keeps the divisor above zero, 1e-5 by default. */
  public AdaDelta epsilon(double epsilon) {
    AdaDelta copy = copy();
    copy.epsilon = Require.positive(name(), "epsilon", epsilon);
    return copy;
  }

  @Override
  public List<NDArray> initialState(NDArray weight) {
    return zeros(2, weight);
  }

  @Override
  public Result update(Step step) {
    NDArray gradient = clipped(step.gradient());
    NDArray gradients = average(step.state().get(0), gradient.square(), rho);
    NDArray change =
        step.state().get(1).add(epsilon).sqrt().div(gradients.add(epsilon).sqrt()).mul(gradient);
    return new Result(
        step.weight().sub(decayed(change, step.weight(), step)),
        List.of(gradients, average(step.state().get(1), change.square(), rho)));
  }
}
