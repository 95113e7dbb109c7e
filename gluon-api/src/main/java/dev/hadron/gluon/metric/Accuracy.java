package dev.hadron.gluon.metric;

import dev.hadron.Autograd;
import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.Scope;
import dev.hadron.Shape;
import dev.hadron.internal.memory.Owner;
import dev.hadron.internal.ops.Ops;
import dev.hadron.internal.ops.nn.CorrectCount;

/**
 * The share of samples whose highest score is their label's. Updating it does not wait. Not
 * thread-safe.
 */
public final class Accuracy implements AutoCloseable {
  private final NDArray correct = Owner.outsideScopes(() -> NDArray.zeros(Shape.of(), DType.INT64));
  private long total;

  /** Starts with no samples. */
  public Accuracy() {}

  /**
   * Counts a batch.
   *
   * @param scores with the classes on the last axis
   * @param labels class numbers; one that is not a class makes {@link #value} throw until a reset
   */
  public void update(NDArray scores, NDArray labels) {
    try (var _ = Scope.open();
        var _ = Autograd.pause()) {
      NDArray count = Ops.apply(new CorrectCount(), scores, labels);
      correct.addInPlace(
          count.context().equals(correct.context()) ? count : count.to(correct.context()));
    }
    total += labels.shape().size();
  }

  /** Waits for the batches so far, and returns their accuracy; NaN if there were none. */
  public double value() {
    return correct.item() / (double) total;
  }

  /** Forgets all batches. */
  public void reset() {
    correct.fill(0);
    total = 0;
  }

  @Override
  public void close() {
    correct.close();
  }
}
