package dev.hadron.gluon.nn;

/**
 * The largest element of each window. As in MXNet, NaN is passed over, and the first of tied
 * elements gets the gradient.
 */
public final class MaxPool2D extends Pool2D<MaxPool2D> {
  private MaxPool2D(Pool pool) {
    super(pool);
  }

  /** Returns a layer with square windows. */
  public static MaxPool2D of(int size) {
    return of(size, size);
  }

  /** Returns a layer with windows of this height and width. */
  public static MaxPool2D of(int height, int width) {
    return new MaxPool2D(Pool.max(height, width));
  }

  @Override
  MaxPool2D with(Pool changed) {
    return new MaxPool2D(changed);
  }
}
