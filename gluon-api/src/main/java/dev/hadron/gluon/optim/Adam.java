package dev.hadron.gluon.optim;

import dev.hadron.NDArray;
import dev.hadron.gluon.internal.Require;
import java.util.List;

/**
 * Adam, as in MXNet: weight decay is added before clipping, and epsilon before the correction for
 * bias. Immutable: each setting returns a new optimizer.
 */
public final class Adam implements Optimizer {
  private final double learningRate;
  private final double beta1;
  private final double beta2;
  private final double epsilon;
  private final Regularization regularization;

  private Adam(
      double learningRate,
      double beta1,
      double beta2,
      double epsilon,
      Regularization regularization) {
    this.learningRate = Require.atLeast("Adam", "learning rate", learningRate, 0);
    this.beta1 = Require.fraction("Adam", "first beta", beta1);
    this.beta2 = Require.fraction("Adam", "second beta", beta2);
    this.epsilon = Require.positive("Adam", "epsilon", epsilon);
    this.regularization = regularization;
  }

  /** Returns Adam with the usual settings. */
  public static Adam of(double learningRate) {
    return new Adam(learningRate, 0.9, 0.999, 1e-8, Regularization.NONE);
  }

  /**
   * Sets how slowly the mean and the mean square of the gradient move, 0.9 and 0.999 by default.
   */
  public Adam betas(double beta1, double beta2) {
    return new Adam(learningRate, beta1, beta2, epsilon, regularization);
  }

  /** Sets what is added to the root mean square, 1e-8 by default. */
  public Adam epsilon(double epsilon) {
    return new Adam(learningRate, beta1, beta2, epsilon, regularization);
  }

  /** Sets the weight decay, 0 by default. As in Gluon, it applies to biases too. */
  public Adam weightDecay(double factor) {
    return new Adam(
        learningRate, beta1, beta2, epsilon, regularization.withWeightDecay("Adam", factor));
  }

  /** Limits each element of the gradient, after it has been divided by the batch size. */
  public Adam clipGradient(double bound) {
    return new Adam(learningRate, beta1, beta2, epsilon, regularization.withBound("Adam", bound));
  }

  @Override
  public double learningRate() {
    return learningRate;
  }

  @Override
  public int stateCount() {
    return 2;
  }

  @Override
  public double stepSize(double learningRate, long update) {
    return learningRate
        * Math.sqrt(1 - Math.pow(beta2, (double) update))
        / (1 - Math.pow(beta1, (double) update));
  }

  @Override
  public Result update(NDArray weight, NDArray gradient, List<NDArray> state, NDArray stepSize) {
    NDArray g = regularization.clip(regularization.decay(gradient, weight));
    NDArray mean = state.get(0).mul(beta1).add(g.mul(1 - beta1));
    NDArray meanSquare = state.get(1).mul(beta2).add(g.square().mul(1 - beta2));
    return new Result(
        weight.sub(mean.mul(stepSize).div(meanSquare.sqrt().add(epsilon))),
        List.of(mean, meanSquare));
  }
}
