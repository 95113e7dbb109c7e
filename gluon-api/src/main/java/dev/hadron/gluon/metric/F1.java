package dev.hadron.gluon.metric;

import dev.hadron.NDArray;

/**
 * The harmonic mean of precision and recall, for labels of 0 and 1, where 1 is positive. It is 0
 * without a true positive. The prediction is two scores on the last axis, or class numbers as for
 * {@link Accuracy}.
 */
public final class F1 extends RunningMetric {
  private record Harmonic() implements Statistic {
    @Override
    public String name() {
      return "f1";
    }

    @Override
    public NDArray summarize(NDArray prediction, NDArray label) {
      return ClassCounts.summarize(name(), prediction, label, 2);
    }

    @Override
    public NDArray score(NDArray summary) {
      var counts = ClassCounts.of(summary);
      return counts
          .quotientOrZero(counts.hits().mul(2), counts.predicted().add(counts.actual()))
          .get(1);
    }
  }

  private F1(Statistic statistic) {
    super(statistic, true);
  }

  /** Returns the mean of each batch's value. */
  public static F1 of() {
    return new F1(new PerBatch(new Harmonic()));
  }

  /** Returns a new metric of all samples together, which does not depend on the batches. */
  public F1 pooled() {
    return new F1(new Harmonic());
  }
}
