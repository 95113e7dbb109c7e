package dev.hadron.gluon.nn;

/** Convolution of (batch, channels, depth, height, width) data. */
public final class Conv3D extends Conv<Conv3D> {
  private Conv3D(Settings settings) {
    super(settings);
  }

  /** Returns a layer of cubic filters. */
  public static Conv3D of(int filters, int size) {
    return of(filters, size, size, size);
  }

  /** Returns a layer of filters of this depth, height and width. */
  public static Conv3D of(int filters, int depth, int height, int width) {
    return new Conv3D(Settings.of(3, filters, depth, height, width));
  }

  @Override
  Conv3D with(Settings changed) {
    return new Conv3D(changed);
  }
}
