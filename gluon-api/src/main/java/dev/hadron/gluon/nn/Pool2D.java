package dev.hadron.gluon.nn;

import dev.hadron.NDArray;
import dev.hadron.gluon.Layer;

/**
 * A {@link Pool} of (batch, channels, height, width) data. Pairs of settings are (height, width).
 *
 * @param <P> the layer's own class
 */
public abstract sealed class Pool2D<P extends Pool2D<P>> extends Layer
    permits MaxPool2D, AvgPool2D {
  final Pool pool;

  Pool2D(Pool pool) {
    this.pool = pool;
  }

  abstract P with(Pool changed);

  /** Sets the step between windows on both axes; the window's size by default. */
  public final P stride(int both) {
    return stride(both, both);
  }

  /** Sets the step between windows. */
  public final P stride(int height, int width) {
    return with(pool.stride(height, width));
  }

  /** Sets the padding on every side, 0 by default. */
  public final P padding(int both) {
    return padding(both, both);
  }

  /** Sets the padding on each side, which must be less than the window's size. */
  public final P padding(int height, int width) {
    return with(pool.padding(height, width));
  }

  /** Rounds the number of windows up, so that the last may hang over the end. */
  public final P ceilMode() {
    return with(pool.ceilMode());
  }

  @Override
  protected final NDArray forward(NDArray x) {
    return pool.forward(x);
  }
}
