package dev.hadron.gluon.loss;

import dev.hadron.NDArray;

/** Each sample's mean of {@code |prediction - label|}. */
public final class L1Loss extends LabeledLoss<L1Loss> {
  private record Absolute() implements Formula.Paired {
    @Override
    public NDArray compare(NDArray prediction, NDArray label) {
      return prediction.sub(label).abs();
    }
  }

  private L1Loss(Weighting weighting) {
    super(new Absolute(), weighting);
  }

  /** Returns the loss. */
  public static L1Loss of() {
    return new L1Loss(Weighting.PLAIN);
  }

  @Override
  L1Loss with(Weighting weighting) {
    return new L1Loss(weighting);
  }
}
