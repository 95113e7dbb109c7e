package dev.hadron.gluon.optim;

import dev.hadron.NDArray;
import dev.hadron.gluon.internal.Require;
import java.util.List;

/**
 * Gradient descent that compensates for gradients of slightly older weights, of Zheng et al.
 * (2017).
 */
public final class DcAsgd extends StandardOptimizer<DcAsgd> {
  private double momentum;
  private double lambda = 0.04;

  private DcAsgd(double learningRate) {
    super(learningRate);
  }

  /** Returns the optimizer with its usual settings. */
  public static DcAsgd of(double learningRate) {
    return new DcAsgd(learningRate);
  }

  /** Sets the momentum, 0 by default. */
  public DcAsgd momentum(double momentum) {
    DcAsgd copy = copy();
    copy.momentum = Require.fraction(name(), "momentum", momentum);
    return copy;
  }

  /** Sets the strength of the compensation, 0.04 by default. */
  public DcAsgd lambda(double lambda) {
    DcAsgd copy = copy();
    copy.lambda = Require.atLeast(name(), "lambda", lambda, 0);
    return copy;
  }

  @Override
  public List<NDArray> initialState(NDArray weight) {
    return List.of(weight.zerosLike(), weight.copy());
  }

  @Override
  public Result update(Step step) {
    NDArray weight = step.weight();
    NDArray drift =
        clipped(step.gradient()).square().mul(weight.sub(step.state().get(1))).mul(lambda);
    NDArray velocity =
        step.state().get(0).mul(momentum).sub(clippedThenDecayed(step).add(drift).mul(step.rate()));
    return new Result(weight.add(velocity), List.of(velocity, weight));
  }
}
