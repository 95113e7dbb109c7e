package dev.hadron.gluon.optim;

import dev.hadron.NDArray;
import dev.hadron.gluon.internal.Require;
import java.util.List;

/**
 * Adam whose weight decay shrinks the weight directly, by the rate times the decay. It gives
 * PyTorch's results, but its decay is 0 unless it is set.
 */
public final class AdamW extends StandardOptimizer<AdamW> {
  private double beta1 = 0.9;
  private double beta2 = 0.999;
  private double epsilon = 1e-8;

  private AdamW(double learningRate) {
    super(learningRate);
  }

  /** Returns the optimizer with its usual settings. */
  public static AdamW of(double learningRate) {
    return new AdamW(learningRate);
  }

  /** Sets how slowly the mean and the scale of the gradient move, 0.9 and 0.999 by default. */
  public AdamW betas(double beta1, double beta2) {
    AdamW copy = copy();
    copy.beta1 = Require.fraction(name(), "first beta", beta1);
    copy.beta2 = Require.fraction(name(), "second beta", beta2);
    return copy;
  }

  /** Sets what keeps the divisor above zero, 1e-8 by default. */
  public AdamW epsilon(double epsilon) {
    AdamW copy = copy();
    copy.epsilon = Require.positive(name(), "epsilon", epsilon);
    return copy;
  }

  @Override
  public List<NDArray> initialState(NDArray weight) {
    return zeros(2, weight);
  }

  @Override
  public Coefficients coefficients(Clock clock) {
    return clock.giving(clock.rate(), 1 / correction(beta1, clock), 1 / correction(beta2, clock));
  }

  @Override
  public Result update(Step step) {
    List<NDArray> moments = moments(step, clipped(step.gradient()), beta1, beta2);
    return new Result(
        step.weight()
            .sub(decayed(corrected(step, moments, epsilon), step.weight(), step).mul(step.rate())),
        moments);
  }
}
