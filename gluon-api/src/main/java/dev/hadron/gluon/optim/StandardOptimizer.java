package dev.hadron.gluon.optim;

import dev.hadron.NDArray;
import dev.hadron.gluon.internal.Require;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * The settings that Hadron's optimizers share. They follow MXNet's formulas. Immutable: each
 * setting returns a new optimizer.
 *
 * @param <O> the optimizer's own class
 */
public abstract class StandardOptimizer<O extends StandardOptimizer<O>>
    implements Optimizer, Cloneable {
  /** For rules that divide by the rate, which a warm-up starts at zero. */
  static final double LEAST_RATE = 1e-12;

  private final double learningRate;
  private double weightDecay;
  private double bound = Double.POSITIVE_INFINITY;

  StandardOptimizer(double learningRate) {
    this.learningRate = Require.atLeast(name(), "learning rate", learningRate, 0);
  }

  /** Sets the weight decay, 0 by default. As in Gluon, it applies to biases too. */
  public final O weightDecay(double factor) {
    O copy = copy();
    ((StandardOptimizer<O>) copy).weightDecay = Require.atLeast(name(), "weight decay", factor, 0);
    return copy;
  }

  /** Limits each element of the gradient, after it has been divided by the batch size. */
  public final O clipGradient(double limit) {
    O copy = copy();
    ((StandardOptimizer<O>) copy).bound = Require.positive(name(), "gradient bound", limit);
    return copy;
  }

  @Override
  public final double learningRate() {
    return learningRate;
  }

  @SuppressWarnings("unchecked") // each subclass names itself
  final O copy() {
    try {
      return (O) clone();
    } catch (CloneNotSupportedException impossible) {
      throw new AssertionError(impossible);
    }
  }

  final String name() {
    return getClass().getSimpleName();
  }

  final double decay(Step step) {
    return weightDecay * step.decayScale();
  }

  final NDArray decayed(NDArray direction, NDArray weight, Step step) {
    return decay(step) == 0 ? direction : direction.add(weight.mul(decay(step)));
  }

  final NDArray clipped(NDArray gradient) {
    return within(gradient, bound);
  }

  final NDArray clippedThenDecayed(Step step) {
    return decayed(clipped(step.gradient()), step.weight(), step);
  }

  final NDArray decayedThenClipped(Step step) {
    return clipped(decayed(step.gradient(), step.weight(), step));
  }

  static NDArray within(NDArray x, double bound) {
    return Double.isInfinite(bound) ? x : x.clip(-bound, bound);
  }

  static List<NDArray> zeros(int count, NDArray like) {
    return Stream.generate(like::zerosLike).limit(count).toList();
  }

  static NDArray average(NDArray earlier, NDArray value, double kept) {
    return earlier.mul(kept).add(value.mul(1 - kept));
  }

  /** The moving averages of the gradient and of its square, which are the first two states. */
  static List<NDArray> moments(Step step, NDArray gradient, double beta1, double beta2) {
    return List.of(
        average(step.state().get(0), gradient, beta1),
        average(step.state().get(1), gradient.square(), beta2));
  }

  /** What an average that started at zero is short by, as a factor. */
  static double correction(double beta, Clock clock) {
    return 1 - Math.pow(beta, (double) clock.update());
  }

  /** The mean over the root mean square, each corrected by the coefficient after the rate. */
  static NDArray corrected(Step step, List<NDArray> moments, double epsilon) {
    return moments
        .get(0)
        .mul(step.coefficients().get(1))
        .div(moments.get(1).mul(step.coefficients().get(2)).sqrt().add(epsilon));
  }

  /** Subtracts a change, through a velocity if the state has one. */
  static Result descend(
      NDArray weight, NDArray change, List<NDArray> state, UnaryOperator<NDArray> coast) {
    if (state.isEmpty()) {
      return new Result(weight.sub(change), state);
    }
    NDArray velocity = coast.apply(state.getFirst()).sub(change);
    return new Result(weight.add(velocity), List.of(velocity));
  }
}
