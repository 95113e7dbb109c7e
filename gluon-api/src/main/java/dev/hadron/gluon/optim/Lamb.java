package dev.hadron.gluon.optim;

import dev.hadron.NDArray;
import dev.hadron.NDArrays;
import dev.hadron.gluon.internal.Require;
import java.util.List;

/** {@link AdamW}'s direction, scaled for each parameter to the norm of its weight. */
public final class Lamb extends StandardOptimizer<Lamb> {
  private double beta1 = 0.9;
  private double beta2 = 0.999;
  private double epsilon = 1e-6;
  private boolean correctsBias = true;
  private double lowerBound;
  private double upperBound = Double.POSITIVE_INFINITY;

  private Lamb(double learningRate) {
    super(learningRate);
  }

  /** Returns the optimizer with its usual settings. */
  public static Lamb of(double learningRate) {
    return new Lamb(learningRate);
  }

  /** Sets how slowly the mean and the scale of the gradient move, 0.9 and 0.999 by default. */
  public Lamb betas(double beta1, double beta2) {
    Lamb copy = copy();
    copy.beta1 = Require.fraction(name(), "first beta", beta1);
    copy.beta2 = Require.fraction(name(), "second beta", beta2);
    return copy;
  }

  /** Sets what keeps the divisor above zero, 1e-6 by default. */
  public Lamb epsilon(double epsilon) {
    Lamb copy = copy();
    copy.epsilon = Require.positive(name(), "epsilon", epsilon);
    return copy;
  }

  /** Leaves the averages uncorrected for their start at zero. */
  public Lamb noBiasCorrection() {
    Lamb copy = copy();
    copy.correctsBias = false;
    return copy;
  }

  /** Takes a weight's norm to be at least this. */
  public Lamb lowerBound(double lowerBound) {
    Lamb copy = copy();
    copy.lowerBound = Require.atLeast(name(), "lower bound", lowerBound, 0);
    return copy;
  }

  /** Takes a weight's norm to be at most this. */
  public Lamb upperBound(double upperBound) {
    Lamb copy = copy();
    copy.upperBound = Require.positive(name(), "upper bound", upperBound);
    return copy;
  }

  @Override
  public List<NDArray> initialState(NDArray weight) {
    return zeros(2, weight);
  }

  @Override
  public Coefficients coefficients(Clock clock) {
    return correctsBias
        ? clock.giving(clock.rate(), 1 / correction(beta1, clock), 1 / correction(beta2, clock))
        : clock.giving(clock.rate(), 1, 1);
  }

  @Override
  public Result update(Step step) {
    List<NDArray> moments = moments(step, clipped(step.gradient()), beta1, beta2);
    NDArray direction = decayed(corrected(step, moments, epsilon), step.weight(), step);
    NDArray weights = step.weight().norm().maximum(lowerBound).minimum(upperBound);
    NDArray length = direction.norm();
    NDArray trust = NDArrays.where(weights.and(length), weights.div(length), 1);
    return new Result(step.weight().sub(direction.mul(step.rate().mul(trust))), moments);
  }
}
