package dev.hadron.gluon.nn;

/** Convolution of (batch, channels, width) data. */
public final class Conv1D extends Conv<Conv1D> {
  private Conv1D(Settings settings) {
    super(settings);
  }

  /** Returns a layer of filters of this width. */
  public static Conv1D of(int filters, int width) {
    return new Conv1D(Settings.of(1, filters, width));
  }

  @Override
  Conv1D with(Settings changed) {
    return new Conv1D(changed);
  }
}
