package dev.hadron.gluon.nn;

import static dev.hadron.internal.ops.Refusals.requireRank;

import dev.hadron.NDArray;
import dev.hadron.gluon.Layer;
import dev.hadron.gluon.internal.MxnetCall;
import dev.hadron.internal.ops.Routine;
import java.util.List;

/**
 * Enlarges the spatial axes of (batch, channels, ...) data by whole factors: one for each axis, or
 * one for all.
 */
public final class Upsampling extends Layer {
  private static final String NAME = "Upsampling";

  private final boolean isBilinear;
  private final List<Integer> factors;

  private Upsampling(boolean isBilinear, int... factors) {
    this.isBilinear = isBilinear;
    this.factors = Windows.checked(NAME, "factor", factors, 1);
  }

  /** Returns a layer that repeats each element. */
  public static Upsampling nearest(int... factors) {
    return new Upsampling(false, factors);
  }

  /** Returns a layer that interpolates between the centres of the pixels of images. */
  public static Upsampling bilinear(int... factors) {
    return new Upsampling(true, factors);
  }

  @Override
  protected NDArray forward(NDArray x) {
    List<Integer> each = Windows.spread(NAME, "factor", Windows.spatialRank(NAME, x), factors);
    if (isBilinear) {
      requireRank(NAME + ": data (batch, channels, height, width)", x, 4);
      return MxnetCall.of("_contrib_BilinearResize2D")
          .with("scale_height", each.get(0))
          .with("scale_width", each.get(1))
          .with("align_corners", false)
          .on(x);
    }
    return Routine.apply(
        "upsample",
        each,
        x,
        data -> {
          NDArray large = data;
          for (int i = 0; i < each.size(); i++) {
            large = large.repeat(each.get(i), 2 + i);
          }
          return large;
        });
  }
}
