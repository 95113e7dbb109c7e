package dev.hadron.gluon.loss;

import dev.hadron.NDArray;

/** Compares predictions with labels. */
@FunctionalInterface
public interface Loss {
  /** Returns one number for each sample of the batch. */
  NDArray apply(NDArray prediction, NDArray label);
}
