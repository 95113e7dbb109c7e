package dev.hadron.gluon.optim;

import static java.util.Objects.requireNonNull;

import dev.hadron.NDArray;
import dev.hadron.NDArrays;
import dev.hadron.gluon.internal.Require;
import java.util.List;

/**
 * MXNet's {@code LBSGD}: gradient descent on the mean of several batches, whose rate grows to as
 * many times its own. As there, a schedule reaches it one update late.
 */
public final class LargeBatchSgd extends StandardOptimizer<LargeBatchSgd> {
  /** How the rate grows. */
  public enum Growth {
    /** In step with the updates. */
    LINEAR,
    /** With their square. */
    QUADRATIC,
    /** With their root. */
    ROOT,
    /** Not with them, but by the ratio of each weight's norm to its gradient's. */
    LAYERWISE
  }

  private double momentum;
  private int batches = 1;
  private Growth growth = Growth.LINEAR;
  private long warmUpUpdates = 160;

  private LargeBatchSgd(double learningRate) {
    super(learningRate);
  }

  /** Returns the optimizer with its usual settings. */
  public static LargeBatchSgd of(double learningRate) {
    return new LargeBatchSgd(learningRate);
  }

  /** Sets the momentum, 0 by default. */
  public LargeBatchSgd momentum(double momentum) {
    LargeBatchSgd copy = copy();
    copy.momentum = Require.fraction(name(), "momentum", momentum);
    return copy;
  }

  /** Sets how many batches make one change of the weights, 1 by default. */
  public LargeBatchSgd batches(int batches) {
    LargeBatchSgd copy = copy();
    copy.batches = Require.atLeast(name(), "number of batches", batches, 1);
    return copy;
  }

  /** Sets how the rate grows, and over how many batches; by default linearly, over 160. */
  public LargeBatchSgd warmUp(Growth growth, int warmUpUpdates) {
    LargeBatchSgd copy = copy();
    copy.growth = requireNonNull(growth, "growth");
    copy.warmUpUpdates = Require.atLeast(name(), "length of the warm-up", warmUpUpdates, 0);
    return copy;
  }

  @Override
  public List<NDArray> initialState(NDArray weight) {
    return zeros(2, weight);
  }

  @Override
  public Coefficients coefficients(Clock clock) {
    double progress = (double) clock.update() / (double) warmUpUpdates;
    double share =
        progress >= 1
            ? 1
            : switch (growth) {
              case LINEAR -> progress;
              case QUADRATIC -> progress * progress;
              case ROOT -> Math.sqrt(progress);
              case LAYERWISE -> 0;
            };
    return clock.giving(
        clock.previousRate() * (growth == Growth.LAYERWISE ? 1 : 1 + (batches - 1) * share),
        clock.update() % batches == 0 ? 1 : 0);
  }

  @Override
  public Result update(Step step) {
    NDArray weight = step.weight();
    NDArray isDue = step.coefficients().get(1);
    NDArray sum = step.state().get(1).add(step.gradient());
    NDArray mean = sum.div(batches);
    NDArray rate =
        growth == Growth.LAYERWISE
            ? step.rate().mul(ratio(step, mean.div(step.gradientScale())))
            : step.rate();
    NDArray velocity =
        step.state().get(0).mul(momentum).sub(decayed(clipped(mean), weight, step).mul(rate));
    return new Result(
        NDArrays.where(isDue, weight.add(velocity), weight),
        List.of(
            NDArrays.where(isDue, velocity, step.state().get(0)),
            NDArrays.where(isDue.not(), sum, 0)));
  }

  /** The limits and the guard against zero are MXNet's. */
  private NDArray ratio(Step step, NDArray gradient) {
    NDArray weights = step.weight().square().sum();
    return weights
        .div(gradient.square().sum().add(weights.mul(decay(step))).add(1e-18))
        .sqrt()
        .clip(0.01, 100);
  }
}
