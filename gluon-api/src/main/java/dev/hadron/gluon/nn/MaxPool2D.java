package dev.hadron.gluon.nn;

import dev.hadron.internal.ops.nn.Pooling;

/**
 * The largest element of each window. As in MXNet, NaN is passed over, and the first of tied
 * elements gets the gradient.
 */
public final class MaxPool2D extends Pool2D<MaxPool2D> {
  private MaxPool2D(Pooling op) {
    super(op);
  }

  /** Returns a layer with square windows. */
  public static MaxPool2D of(int size) {
    return of(size, size);
  }

  /** Returns a layer with windows of this height and width. */
  public static MaxPool2D of(int height, int width) {
    return new MaxPool2D(tiling(Pooling.Kind.MAX, height, width));
  }

  @Override
  MaxPool2D with(Pooling changed) {
    return new MaxPool2D(changed);
  }
}
