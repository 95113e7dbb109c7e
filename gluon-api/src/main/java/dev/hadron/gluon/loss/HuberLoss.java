package dev.hadron.gluon.loss;

import dev.hadron.NDArray;
import dev.hadron.NDArrays;
import dev.hadron.gluon.internal.Require;
import dev.hadron.internal.ops.pointwise.Elements;

/**
 * Each sample's mean of {@code d² / (2 rho)} for a difference {@code d} within {@code rho}, and of
 * {@code |d| - rho / 2} beyond. Also known as the smooth L1 loss.
 */
public final class HuberLoss extends LabeledLoss<HuberLoss> {
  private record Huber(double rho) implements Formula.Paired {
    @Override
    public NDArray compare(NDArray prediction, NDArray label) {
      NDArray difference = prediction.sub(label);
      NDArray isNear = difference.abs().le(rho);
      // The branch not taken gets a harmless operand, since its overflow would spoil the gradient.
      NDArray near = Elements.keep(difference, isNear, 0);
      return NDArrays.where(isNear, near.square().div(2 * rho), difference.abs().sub(rho / 2));
    }
  }

  private final Huber huber;

  private HuberLoss(Huber huber, Weighting weighting) {
    super(huber, weighting);
    this.huber = huber;
  }

  /** Returns the loss with a rho of 1. */
  public static HuberLoss of() {
    return new HuberLoss(new Huber(1), Weighting.PLAIN);
  }

  /** Sets the difference at which the loss turns from a square to a line. */
  public HuberLoss rho(double rho) {
    return new HuberLoss(new Huber(Require.positive("HuberLoss", "rho", rho)), weighting);
  }

  @Override
  HuberLoss with(Weighting weighting) {
    return new HuberLoss(huber, weighting);
  }
}
