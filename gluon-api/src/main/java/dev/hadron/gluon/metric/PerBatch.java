package dev.hadron.gluon.metric;

import dev.hadron.NDArray;

/** The mean of a statistic's value for each batch, whatever the batches' sizes. */
record PerBatch(Statistic each) implements Statistic {
  @Override
  public String name() {
    return each.name();
  }

  @Override
  public NDArray summarize(NDArray prediction, NDArray label) {
    NDArray value = each.score(each.summarize(prediction, label)).reshape(1);
    // An empty batch has no value, and must not turn the mean into NaN.
    return Statistic.mean(label.shape().size() == 0 ? value.slice(0, 0, 0) : value);
  }
}
