package dev.hadron.gluon.metric;

import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.NDArrays;
import dev.hadron.gluon.internal.Targets;
import java.util.List;
import java.util.stream.Stream;

/**
 * The linear correlation of all elements of predictions and labels, from -1 to 1. It is NaN if
 * either is constant.
 */
public final class PearsonCorrelation extends RunningMetric {
  /**
   * Sums of products are taken about the means, since plain sums would cancel for values far from
   * 0.
   *
   * @param means of the predictions and the labels
   * @param products 2 by 2
   */
  private record Moments(NDArray count, NDArray means, NDArray products) {
    static Moments of(NDArray summary) {
      return new Moments(
          summary.get(0), summary.slice(0, 1, 3), summary.slice(0, 3, 7).reshape(2, 2));
    }

    NDArray summary() {
      return NDArrays.concat(List.of(count.reshape(1), means, products.reshape(4)), 0);
    }
  }

  private record Correlation() implements Statistic {
    @Override
    public String name() {
      return "pearsonr";
    }

    @Override
    public NDArray summarize(NDArray prediction, NDArray label) {
      long count = prediction.shape().size();
      NDArray pairs =
          NDArrays.stack(
              Stream.of(prediction, Targets.like(prediction, "label", label))
                  .map(x -> Statistic.wide(x).reshape(count))
                  .toList(),
              0);
      NDArray means = pairs.sum(1).div(Math.max(1, count));
      NDArray centred = pairs.sub(means.expandDims(1));
      return new Moments(
              NDArray.scalar((double) count, DType.FLOAT64),
              means,
              centred.matmul(centred.transpose()))
          .summary();
    }

    @Override
    public NDArray merge(NDArray first, NDArray second) {
      var a = Moments.of(first);
      var b = Moments.of(second);
      NDArray count = a.count().add(b.count());
      NDArray share = b.count().div(count.maximum(1));
      NDArray shift = b.means().sub(a.means());
      NDArray between = shift.expandDims(1).mul(shift).mul(a.count().mul(share));
      return new Moments(
              count, a.means().add(shift.mul(share)), a.products().add(b.products()).add(between))
          .summary();
    }

    @Override
    public NDArray score(NDArray summary) {
      NDArray products = Moments.of(summary).products();
      return products.get(0, 1).div(products.get(0, 0).sqrt().mul(products.get(1, 1).sqrt()));
    }
  }

  private PearsonCorrelation(Statistic statistic) {
    super(statistic, true);
  }

  /** Returns the mean of each batch's value. */
  public static PearsonCorrelation of() {
    return new PearsonCorrelation(new PerBatch(new Correlation()));
  }

  /** Returns a new metric of all samples together, which does not depend on the batches. */
  public PearsonCorrelation pooled() {
    return new PearsonCorrelation(new Correlation());
  }
}
