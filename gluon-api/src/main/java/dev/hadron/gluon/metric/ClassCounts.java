package dev.hadron.gluon.metric;

import dev.hadron.NDArray;
import dev.hadron.NDArrays;
import java.util.List;

/**
 * For each class: how often it was rightly predicted, how often predicted, and how often the label.
 */
record ClassCounts(NDArray hits, NDArray predicted, NDArray actual) {
  /** Returns the three counts of a batch as rows. */
  static NDArray summarize(String owner, NDArray prediction, NDArray label, int classes) {
    var decisions = Decisions.of(owner, prediction, label, -1, classes);
    NDArray isPredicted = decisions.predicted().expandDims(1).eq(NDArray.arange(classes));
    NDArray isActual = decisions.actual().expandDims(1).eq(NDArray.arange(classes));
    return Statistic.wide(
        NDArrays.stack(
            List.of(isPredicted.and(isActual).sum(0), isPredicted.sum(0), isActual.sum(0)), 0));
  }

  static ClassCounts of(NDArray summary) {
    return new ClassCounts(summary.get(0), summary.get(1), summary.get(2));
  }

  /** Divides, and gives 0 for 0 / 0, unless there were no samples at all. */
  NDArray quotientOrZero(NDArray numerator, NDArray denominator) {
    return NDArrays.where(denominator.gt(0).or(actual.sum().eq(0)), numerator.div(denominator), 0);
  }
}
