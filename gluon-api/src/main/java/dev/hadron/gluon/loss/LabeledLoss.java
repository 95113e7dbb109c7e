package dev.hadron.gluon.loss;

import static java.util.Objects.requireNonNull;

import dev.hadron.NDArray;
import java.util.List;

/**
 * A built-in loss of a prediction and a label.
 *
 * @param <L> the loss itself, which each setting returns
 */
public abstract class LabeledLoss<L> extends WeightedLoss<L> implements Loss {
  LabeledLoss(Formula formula, Weighting weighting) {
    super(formula, weighting);
  }

  @Override
  public NDArray apply(NDArray prediction, NDArray label) {
    return compute(List.of(prediction, label), null);
  }

  /**
   * Returns one number for each sample, with the terms weighed before they are reduced.
   *
   * @param sampleWeights a vector with one for each sample; or one for each term, with size 1 on
   *     any axis along which they repeat
   */
  public NDArray apply(NDArray prediction, NDArray label, NDArray sampleWeights) {
    return compute(List.of(prediction, label), requireNonNull(sampleWeights, "sampleWeights"));
  }
}
