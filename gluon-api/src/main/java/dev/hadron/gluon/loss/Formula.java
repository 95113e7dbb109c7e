package dev.hadron.gluon.loss;

import dev.hadron.NDArray;
import java.util.List;

/** The arithmetic of a loss. Implementations are records, since equal ones share compiled plans. */
interface Formula {
  /**
   * Returns the terms of the loss, with the prediction's rank and batch axis. It is traced.
   *
   * @param prediction in float32 or float64
   * @param others the label and any further arguments, as they were given
   * @param batchAxis counted from the front
   */
  NDArray terms(NDArray prediction, List<NDArray> others, int batchAxis);

  /** Returns whether a sample's terms are summed, not averaged. */
  default boolean isSummed() {
    return false;
  }

  /** A formula whose label has an element for each of the prediction's. */
  interface Paired extends Formula {
    /** Gets the label in the prediction's shape and dtype. */
    NDArray compare(NDArray prediction, NDArray label);

    @Override
    default NDArray terms(NDArray prediction, List<NDArray> others, int batchAxis) {
      return compare(prediction, Terms.like(prediction, "label", others.getFirst()));
    }
  }
}
