package dev.hadron.gluon.nn;

/** Convolution of (batch, channels, height, width) data. */
public final class Conv2D extends Conv<Conv2D> {
  private Conv2D(Settings settings) {
    super(settings);
  }

  /** Returns a layer of square filters. */
  public static Conv2D of(int filters, int size) {
    return of(filters, size, size);
  }

  /** Returns a layer of filters of this height and width. */
  public static Conv2D of(int filters, int height, int width) {
    return new Conv2D(Settings.of(2, filters, height, width));
  }

  @Override
  Conv2D with(Settings changed) {
    return new Conv2D(changed);
  }
}
