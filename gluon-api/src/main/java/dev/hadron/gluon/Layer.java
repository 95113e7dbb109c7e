package dev.hadron.gluon;

import dev.hadron.NDArray;

/** A block from one array to one array. */
public abstract class Layer extends Block<NDArray, NDArray> {
  /** Makes a layer with no children and no parameters yet. */
  protected Layer() {}
}
