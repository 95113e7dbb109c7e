package dev.hadron.gluon.nn;

import dev.hadron.internal.ops.nn.Pooling;

/** The mean of each window. As in Gluon, padding counts as zeros by default. */
public final class AvgPool2D extends Pool2D<AvgPool2D> {
  private AvgPool2D(Pooling op) {
    super(op);
  }

  /** Returns a layer with square windows. */
  public static AvgPool2D of(int size) {
    return of(size, size);
  }

  /** Returns a layer with windows of this height and width. */
  public static AvgPool2D of(int height, int width) {
    return new AvgPool2D(tiling(Pooling.Kind.AVERAGE, height, width));
  }

  /** Takes the mean of a window's data alone. */
  public AvgPool2D excludePadding() {
    return with(new Pooling(Pooling.Kind.AVERAGE_OF_DATA, op.sliding()));
  }

  @Override
  AvgPool2D with(Pooling changed) {
    return new AvgPool2D(changed);
  }
}
