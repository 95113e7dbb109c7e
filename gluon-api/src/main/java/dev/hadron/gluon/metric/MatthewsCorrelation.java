package dev.hadron.gluon.metric;

import dev.hadron.NDArray;
import dev.hadron.gluon.internal.Require;

/**
 * The correlation of predicted and actual classes, from -1 to 1. The prediction is scores on the
 * last axis, or class numbers as for {@link Accuracy}.
 */
public final class MatthewsCorrelation extends RunningMetric {
  private record Correlation(int classes, boolean isZeroIfUndefined) implements Statistic {
    @Override
    public String name() {
      return isZeroIfUndefined ? "mcc" : "pcc";
    }

    @Override
    public NDArray summarize(NDArray prediction, NDArray label) {
      return ClassCounts.summarize(name(), prediction, label, classes);
    }

    @Override
    public NDArray score(NDArray summary) {
      var counts = ClassCounts.of(summary);
      NDArray total = counts.actual().sum();
      NDArray covariance =
          counts.hits().mul(total).sub(counts.predicted().mul(counts.actual())).sum();
      NDArray spread =
          variance(counts.predicted(), total).mul(variance(counts.actual(), total)).sqrt();
      return isZeroIfUndefined ? counts.quotientOrZero(covariance, spread) : covariance.div(spread);
    }

    private static NDArray variance(NDArray counts, NDArray total) {
      return counts.mul(total.sub(counts)).sum();
    }
  }

  private final Correlation correlation;

  private MatthewsCorrelation(Correlation correlation, boolean isPooled) {
    super(isPooled ? correlation : new PerBatch(correlation), true);
    this.correlation = correlation;
  }

  /**
   * Returns the mean of each batch's value, for two classes. A batch counts as 0 if its predictions
   * or its labels are all alike.
   */
  public static MatthewsCorrelation of() {
    return new MatthewsCorrelation(new Correlation(2, true), false);
  }

  /**
   * Returns the metric of all samples together, for any number of classes. It is NaN while the
   * predictions or the labels are all alike.
   */
  public static MatthewsCorrelation ofClasses(int classes) {
    Require.atLeast("MatthewsCorrelation", "number of classes", classes, 2);
    return new MatthewsCorrelation(new Correlation(classes, false), true);
  }

  /** Returns a new metric of all samples together, which does not depend on the batches. */
  public MatthewsCorrelation pooled() {
    return new MatthewsCorrelation(correlation, true);
  }
}
