package dev.hadron.gluon.nn;

import dev.hadron.NDArray;
import dev.hadron.gluon.Layer;
import dev.hadron.gluon.internal.MxnetCall;
import java.util.Collections;

/**
 * Pools each channel of (batch, channels, ...) data to one value. The spatial axes stay, with size
 * 1.
 */
public final class GlobalPool extends Layer {
  private final String kind;

  private GlobalPool(String kind) {
    this.kind = kind;
  }

  /** Returns a layer that takes each channel's largest element. */
  public static GlobalPool max() {
    return new GlobalPool("max");
  }

  /** Returns a layer that takes each channel's mean. */
  public static GlobalPool average() {
    return new GlobalPool("avg");
  }

  @Override
  protected NDArray forward(NDArray x) {
    return MxnetCall.of("Pooling")
        .with("kernel", Collections.nCopies(Windows.spatialRank("GlobalPool", x), 1))
        .with("pool_type", kind)
        .with("global_pool", true)
        .on(x);
  }
}
