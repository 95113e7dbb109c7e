package dev.hadron.gluon.optim;

import dev.hadron.NDArray;
import dev.hadron.gluon.internal.Require;

/** Weight decay and gradient clipping, which optimizers apply in different orders. */
record Regularization(double weightDecay, double bound) {
  static final Regularization NONE = new Regularization(0, Double.POSITIVE_INFINITY);

  Regularization withWeightDecay(String owner, double factor) {
    return new Regularization(Require.atLeast(owner, "weight decay", factor, 0), bound);
  }

  Regularization withBound(String owner, double limit) {
    return new Regularization(weightDecay, Require.positive(owner, "gradient bound", limit));
  }

  NDArray decay(NDArray gradient, NDArray weight) {
    return weightDecay == 0 ? gradient : gradient.add(weight.mul(weightDecay));
  }

  NDArray clip(NDArray gradient) {
    return Double.isInfinite(bound) ? gradient : gradient.minimum(bound).maximum(-bound);
  }
}
