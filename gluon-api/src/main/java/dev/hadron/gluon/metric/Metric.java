package dev.hadron.gluon.metric;

import dev.hadron.NDArray;

/**
 * A running measure of a model's quality. The built-in metrics keep a few numbers in an array that
 * belongs to no scope, never record on the tape, and are not thread-safe.
 */
public interface Metric extends AutoCloseable {
  /** Returns the name for logs, such as {@code accuracy}. */
  String name();

  /**
   * Counts a batch, without waiting for it. A wrong shape throws here and changes nothing. A batch
   * that fails, such as by a label that is not a class, makes {@link #value} throw until a reset.
   */
  void update(NDArray prediction, NDArray label);

  /** Waits for the batches so far, and returns the measure of them; NaN if there were none. */
  double value();

  /** Forgets all batches, failed ones too. */
  void reset();

  /** Returns whether a higher value means a better model. */
  boolean isHigherBetter();

  /** Releases the metric's state. */
  @Override
  void close();
}
