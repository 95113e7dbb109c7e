package dev.hadron.gluon.metric;

import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.NDArrays;
import dev.hadron.internal.ops.array.Casts;
import java.util.List;

/**
 * The arithmetic of a metric: how batches become a float64 summary of fixed size, and that a value.
 * Implementations are records, since equal ones share their compiled plans.
 */
interface Statistic {
  String name();

  /** Summarizes one batch. It is traced. */
  NDArray summarize(NDArray prediction, NDArray label);

  /** Returns the summary of the batches of two summaries. */
  default NDArray merge(NDArray a, NDArray b) {
    return a.add(b);
  }

  /** Returns the metric's value. By default the summary is a {@link #ratio}. */
  default NDArray score(NDArray summary) {
    return summary.get(0).div(summary.get(1));
  }

  /** Returns the summary that is a total and a count. */
  static NDArray ratio(NDArray total, NDArray count) {
    return NDArrays.stack(List.of(wide(total), wide(count)), 0);
  }

  /** Returns the summary whose ratio is the mean of all elements. */
  static NDArray mean(NDArray values) {
    return ratio(wide(values).sum(), NDArray.scalar((double) values.shape().size(), DType.FLOAT64));
  }

  static NDArray wide(NDArray x) {
    return Casts.ifNeeded(x, DType.FLOAT64);
  }
}
