package dev.hadron.gluon.metric;

import static java.util.Objects.requireNonNull;

import dev.hadron.NDArray;

/** The mean of all elements that it is given, such as losses. Lower counts as better. */
public final class Mean extends RunningMetric {
  private record Average(String name) implements Statistic {
    @Override
    public NDArray summarize(NDArray values, NDArray unused) {
      return Statistic.mean(values);
    }
  }

  private Mean(String name) {
    super(new Average(name), false);
  }

  /** Returns an empty mean with this name. */
  public static Mean of(String name) {
    return new Mean(requireNonNull(name, "name"));
  }

  /** Counts every element, without waiting for them. */
  public void add(NDArray values) {
    super.update(values, values);
  }

  /** Counts every element of the prediction, and ignores the label. */
  @Override
  public void update(NDArray prediction, NDArray label) {
    add(prediction);
  }
}
