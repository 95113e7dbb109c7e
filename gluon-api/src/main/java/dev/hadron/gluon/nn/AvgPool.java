package dev.hadron.gluon.nn;

import dev.hadron.internal.base.Settings;
import dev.hadron.internal.ops.nn.Pooling;

/**
 * The mean of each window. As in Gluon, padding counts as zeros by default.
 *
 * @param <P> the layer's own class
 */
public abstract class AvgPool<P extends AvgPool<P>> extends Pool<P> {
  AvgPool(Settings settings) {
    super(settings);
  }

  /** Takes the mean of a window's data alone. */
  public final P excludePadding() {
    return with(Pooling.Kind.AVERAGE_OF_DATA);
  }
}
