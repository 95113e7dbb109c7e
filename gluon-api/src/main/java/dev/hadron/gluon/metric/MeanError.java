package dev.hadron.gluon.metric;

import dev.hadron.NDArray;
import dev.hadron.gluon.internal.Targets;

/**
 * How far predictions are from labels of the same shape. By default, the mean of each batch's
 * value.
 */
public final class MeanError extends RunningMetric {
  private record Distance(String name, boolean isSquared, boolean isRooted) implements Statistic {
    @Override
    public NDArray summarize(NDArray prediction, NDArray label) {
      NDArray difference =
          Statistic.wide(prediction).sub(Statistic.wide(Targets.like(prediction, "label", label)));
      return Statistic.mean(isSquared ? difference.square() : difference.abs());
    }

    @Override
    public NDArray score(NDArray summary) {
      NDArray mean = Statistic.super.score(summary);
      return isRooted ? mean.sqrt() : mean;
    }
  }

  private final Distance distance;

  private MeanError(Distance distance, boolean isPooled) {
    super(isPooled ? distance : new PerBatch(distance), false);
    this.distance = distance;
  }

  /** Returns the mean absolute error. */
  public static MeanError absolute() {
    return new MeanError(new Distance("mae", false, false), false);
  }

  /** Returns the mean squared error. */
  public static MeanError squared() {
    return new MeanError(new Distance("mse", true, false), false);
  }

  /** Returns the square root of the mean squared error. */
  public static MeanError rootSquared() {
    return new MeanError(new Distance("rmse", true, true), false);
  }

  /** Returns a new metric of all samples together, which does not depend on the batches. */
  public MeanError pooled() {
    return new MeanError(distance, true);
  }
}
