package dev.hadron.gluon.nn;

/** The mean of each window. As in Gluon, padding counts as zeros by default. */
public final class AvgPool2D extends Pool2D<AvgPool2D> {
  private AvgPool2D(Pool pool) {
    super(pool);
  }

  /** Returns a layer with square windows. */
  public static AvgPool2D of(int size) {
    return of(size, size);
  }

  /** Returns a layer with windows of this height and width. */
  public static AvgPool2D of(int height, int width) {
    return new AvgPool2D(Pool.average(height, width));
  }

  /** Takes the mean of a window's data alone. */
  public AvgPool2D excludePadding() {
    return with(pool.excludePadding());
  }

  @Override
  AvgPool2D with(Pool changed) {
    return new AvgPool2D(changed);
  }
}
