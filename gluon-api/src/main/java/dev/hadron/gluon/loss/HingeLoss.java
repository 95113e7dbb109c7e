package dev.hadron.gluon.loss;

import dev.hadron.NDArray;

/** Each sample's mean of {@code max(0, margin - prediction * label)}, for labels of -1 and 1. */
public final class HingeLoss extends LabeledLoss<HingeLoss> {
  private record Hinge(double margin, boolean isSquared) implements Formula.Paired {
    @Override
    public NDArray compare(NDArray prediction, NDArray label) {
      NDArray shortfall = prediction.mul(Terms.twoClasses(label, -1)).neg().add(margin).relu();
      return isSquared ? shortfall.square() : shortfall;
    }
  }

  private final Hinge hinge;

  private HingeLoss(Hinge hinge, Weighting weighting) {
    super(hinge, weighting);
    this.hinge = hinge;
  }

  /** Returns the loss with a margin of 1. */
  public static HingeLoss of() {
    return new HingeLoss(new Hinge(1, false), Weighting.PLAIN);
  }

  /** Sets how far on the right side of 0 a prediction must be to cost nothing. */
  public HingeLoss margin(double margin) {
    return new HingeLoss(
        new Hinge(Terms.margin("HingeLoss", margin), hinge.isSquared()), weighting);
  }

  /** Squares each term. */
  public HingeLoss squared() {
    return new HingeLoss(new Hinge(hinge.margin(), true), weighting);
  }

  @Override
  HingeLoss with(Weighting weighting) {
    return new HingeLoss(hinge, weighting);
  }
}
