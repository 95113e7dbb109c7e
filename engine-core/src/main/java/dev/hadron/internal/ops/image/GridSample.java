package dev.hadron.internal.ops.image;

import dev.hadron.NDArray;
import dev.hadron.internal.ops.CompositeOp;
import dev.hadron.internal.ops.array.Split;
import java.util.List;

/** {@link Warping#sample} for images and a grid of one dtype. */
public record GridSample() implements CompositeOp {
  @Override
  public List<NDArray> define(List<NDArray> inputs) {
    NDArray images = inputs.get(0);
    List<NDArray> xy = Split.unstack(inputs.get(1), 1);
    return List.of(
        Bilinear.channelsFirst(
            images,
            toPixels(xy.get(1), images.shape().get(2)),
            toPixels(xy.get(0), images.shape().get(3))));
  }

  private static NDArray toPixels(NDArray coordinate, long size) {
    return coordinate.add(1).mul(size - 1).div(2);
  }
}
