package dev.hadron.gluon.data;

import dev.hadron.NDArray;

/** Samples and their labels, each along the first axis. */
public record Batch(NDArray data, NDArray label) implements AutoCloseable {
  /** Checks that there are as many labels as samples. */
  public Batch {
    if (data.shape().rank() == 0
        || label.shape().rank() == 0
        || data.shape().get(0) != label.shape().get(0)) {
      throw new IllegalArgumentException(
          "data and labels need a first axis of one size, but their shapes are "
              + data.shape()
              + " and "
              + label.shape());
    }
  }

  /** Returns the number of samples. */
  public long size() {
    return data.shape().get(0);
  }

  @Override
  public void close() {
    data.close();
    label.close();
  }
}
