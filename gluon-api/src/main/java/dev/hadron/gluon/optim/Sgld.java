package dev.hadron.gluon.optim;

import dev.hadron.NDArray;
import dev.hadron.ops.Sampling;
import java.util.List;

/**
 * Langevin dynamics: half a step of gradient descent, plus normal noise whose variance is the rate.
 */
public final class Sgld extends StandardOptimizer<Sgld> {

  private Sgld(double learningRate) {
    super(learningRate);
  }

  /** Returns the optimizer with its usual settings. */
  public static Sgld of(double learningRate) {
    return new Sgld(learningRate);
  }

  @Override
  public List<NDArray> initialState(NDArray weight) {
    return zeros(0, weight);
  }

  @Override
  public Coefficients coefficients(Clock clock) {
    return clock.giving(clock.rate() / 2, Math.sqrt(clock.rate()));
  }

  @Override
  public Result update(Step step) {
    NDArray weight = step.weight();
    NDArray noise =
        Sampling.normal(0, 1, weight.shape(), weight.dtype()).mul(step.coefficients().get(1));
    return new Result(weight.sub(clippedThenDecayed(step).mul(step.rate())).add(noise), List.of());
  }
}
