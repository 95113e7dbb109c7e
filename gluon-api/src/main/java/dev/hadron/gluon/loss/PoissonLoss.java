package dev.hadron.gluon.loss;

import dev.hadron.NDArray;
import dev.hadron.internal.ops.pointwise.Elements;

/**
 * The negative log-likelihood of counts under a Poisson distribution: each sample's mean of {@code
 * rate - label * log(rate)}. A negative label or rate fails the result.
 */
public final class PoissonLoss extends LabeledLoss<PoissonLoss> {
  /** What MXNet adds to a rate before its logarithm. */
  private static final double EPSILON = 1e-8;

  private record Poisson(boolean takesRates, boolean isFull) implements Formula.Paired {
    @Override
    public NDArray compare(NDArray prediction, NDArray label) {
      NDArray count = Elements.checked(label, label.ge(0), "a label must be at least 0");
      NDArray rate =
          takesRates
              ? Elements.checked(prediction, prediction.lt(0).not(), "a rate must be at least 0")
              : prediction.exp();
      NDArray terms =
          rate.sub(Terms.timesLog(count, takesRates ? rate.add(EPSILON).log() : prediction));
      return isFull ? terms.add(logFactorial(count)) : terms;
    }

    /** Stirling's approximation, and 0 up to a count of 1. */
    private static NDArray logFactorial(NDArray count) {
      NDArray n = count.maximum(1);
      NDArray stirling = n.add(0.5).mul(n.log()).sub(n).add(Math.log(2 * Math.PI) / 2);
      return Elements.keep(stirling, count.gt(1), 0);
    }
  }

  private final Poisson poisson;

  private PoissonLoss(Poisson poisson, Weighting weighting) {
    super(poisson, weighting);
    this.poisson = poisson;
  }

  /** Returns the loss for predictions that are logarithms of rates. */
  public static PoissonLoss of() {
    return new PoissonLoss(new Poisson(false, false), Weighting.PLAIN);
  }

  /** Takes predictions that are rates. */
  public PoissonLoss fromRates() {
    return new PoissonLoss(new Poisson(true, poisson.isFull()), weighting);
  }

  /** Adds Stirling's approximation of {@code log(label!)}, which does not change the training. */
  public PoissonLoss full() {
    return new PoissonLoss(new Poisson(poisson.takesRates(), true), weighting);
  }

  @Override
  PoissonLoss with(Weighting weighting) {
    return new PoissonLoss(poisson, weighting);
  }
}
