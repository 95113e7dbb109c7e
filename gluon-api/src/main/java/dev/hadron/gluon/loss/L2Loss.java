package dev.hadron.gluon.loss;

import dev.hadron.NDArray;

/**
 * Each sample's mean of {@code (prediction - label)² / 2}. With weight 2, the mean squared error.
 */
public final class L2Loss extends LabeledLoss<L2Loss> {
  private record HalfSquare() implements Formula.Paired {
    @Override
    public NDArray compare(NDArray prediction, NDArray label) {
      return prediction.sub(label).square().mul(0.5);
    }
  }

  private L2Loss(Weighting weighting) {
    super(new HalfSquare(), weighting);
  }

  /** Returns the loss. */
  public static L2Loss of() {
    return new L2Loss(Weighting.PLAIN);
  }

  @Override
  L2Loss with(Weighting weighting) {
    return new L2Loss(weighting);
  }
}
