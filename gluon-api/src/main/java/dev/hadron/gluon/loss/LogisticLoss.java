package dev.hadron.gluon.loss;

import dev.hadron.NDArray;
import dev.hadron.NDArrays;
import dev.hadron.ops.Nn;

/** Each sample's mean of {@code log(1 + exp(-prediction * label))}, for labels of -1 and 1. */
public final class LogisticLoss extends LabeledLoss<LogisticLoss> {
  private record Logistic(long negativeLabel) implements Formula.Paired {
    @Override
    public NDArray compare(NDArray prediction, NDArray label) {
      NDArray isPositive = Terms.twoClasses(label, negativeLabel).gt(0);
      return Nn.softplus(NDArrays.where(isPositive, prediction.neg(), prediction));
    }
  }

  private final Logistic logistic;

  private LogisticLoss(Logistic logistic, Weighting weighting) {
    super(logistic, weighting);
    this.logistic = logistic;
  }

  /** Returns the loss. */
  public static LogisticLoss of() {
    return new LogisticLoss(new Logistic(-1), Weighting.PLAIN);
  }

  /** Takes labels of 0 and 1. */
  public LogisticLoss binaryLabels() {
    return new LogisticLoss(new Logistic(0), weighting);
  }

  @Override
  LogisticLoss with(Weighting weighting) {
    return new LogisticLoss(logistic, weighting);
  }
}
