package dev.hadron.gluon.nn;

import dev.hadron.NDArray;
import dev.hadron.NDArrays;
import dev.hadron.gluon.Layer;
import dev.hadron.internal.ops.Routine;
import dev.hadron.ops.Nn;
import java.util.List;
import java.util.stream.LongStream;

/**
 * Pools (batch, channels, ...) data to fixed spatial sizes: one for each axis, or one for all. Of m
 * bins on an axis of n, bin i reaches from {@code floor(i n / m)} to {@code ceil((i + 1) n / m)}.
 */
public final class AdaptivePool extends Layer {
  private static final String NAME = "AdaptivePool";

  private final boolean isMax;
  private final List<Integer> sizes;

  private AdaptivePool(boolean isMax, int... sizes) {
    this.isMax = isMax;
    this.sizes = Windows.checked(NAME, "size", sizes, 1);
  }

  /** Returns a layer that takes each bin's largest element. */
  public static AdaptivePool max(int... sizes) {
    return new AdaptivePool(true, sizes);
  }

  /** Returns a layer that takes each bin's mean. */
  public static AdaptivePool average(int... sizes) {
    return new AdaptivePool(false, sizes);
  }

  @Override
  protected NDArray forward(NDArray x) {
    List<Integer> target = Windows.spread(NAME, "size", Windows.spatialRank(NAME, x), sizes);
    return isMax
        ? Routine.apply("adaptiveMaxPool", target, x, data -> maxima(data, target))
        : Nn.adaptiveAveragePool(x, target.stream().mapToLong(size -> size).toArray());
  }

  private static NDArray maxima(NDArray x, List<Integer> target) {
    NDArray pooled = x;
    for (int i = 0; i < target.size(); i++) {
      pooled = maximaAlong(pooled, 2 + i, target.get(i));
    }
    return pooled;
  }

  private static NDArray maximaAlong(NDArray x, int axis, int bins) {
    long size = x.shape().get(axis);
    return NDArrays.concat(
        LongStream.range(0, bins)
            .mapToObj(
                bin ->
                    x.slice(axis, bin * size / bins, Math.ceilDiv((bin + 1) * size, bins))
                        .maxKeepingAxes(axis))
            .toList(),
        axis);
  }
}
