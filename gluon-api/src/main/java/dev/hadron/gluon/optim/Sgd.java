package dev.hadron.gluon.optim;

import dev.hadron.NDArray;
import dev.hadron.gluon.internal.Require;
import java.util.List;

/**
 * Stochastic gradient descent, as in MXNet. Immutable: each setting returns a new optimizer.
 *
 * <pre>
 * velocity = momentum * velocity - rate * (clip(gradient) + decay * weight); weight += velocity
 * </pre>
 */
public final class Sgd implements Optimizer {
  private final double learningRate;
  private final double momentum;
  private final Regularization regularization;

  private Sgd(double learningRate, double momentum, Regularization regularization) {
    this.learningRate = Require.atLeast("Sgd", "learning rate", learningRate, 0);
    this.momentum = Require.fraction("Sgd", "momentum", momentum);
    this.regularization = regularization;
  }

  /** Returns plain gradient descent. */
  public static Sgd of(double learningRate) {
    return new Sgd(learningRate, 0, Regularization.NONE);
  }

  /** Sets the momentum, 0 by default. */
  public Sgd momentum(double momentum) {
    return new Sgd(learningRate, momentum, regularization);
  }

  /** Sets the weight decay, 0 by default. As in Gluon, it applies to biases too. */
  public Sgd weightDecay(double factor) {
    return new Sgd(learningRate, momentum, regularization.withWeightDecay("Sgd", factor));
  }

  /** Limits each element of the gradient, after it has been divided by the batch size. */
  public Sgd clipGradient(double bound) {
    return new Sgd(learningRate, momentum, regularization.withBound("Sgd", bound));
  }

  @Override
  public double learningRate() {
    return learningRate;
  }

  @Override
  public int stateCount() {
    return momentum == 0 ? 0 : 1;
  }

  @Override
  public Result update(NDArray weight, NDArray gradient, List<NDArray> state, NDArray stepSize) {
    NDArray step = regularization.decay(regularization.clip(gradient), weight).mul(stepSize);
    if (state.isEmpty()) {
      return new Result(weight.sub(step), state);
    }
    NDArray velocity = state.getFirst().mul(momentum).sub(step);
    return new Result(weight.add(velocity), List.of(velocity));
  }
}
