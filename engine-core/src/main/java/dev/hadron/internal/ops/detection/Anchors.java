package dev.hadron.internal.ops.detection;

import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.internal.ops.array.Views;

/** Boxes of a few sizes around each cell of a feature map. For definitions. */
public final class Anchors {
  private Anchors() {}

  /** Returns (rows times columns times sizes) boxes, given the rows' and the columns' centres. */
  public static Boxes around(NDArray ys, NDArray xs, double[] widths, double[] heights) {
    Shape all = Shape.of(ys.shape().size(), xs.shape().size(), widths.length);
    return Boxes.around(
            Views.onAxis(xs, 1, 3),
            Views.onAxis(ys, 0, 3),
            NDArray.of(widths).asType(xs.dtype()),
            NDArray.of(heights).asType(xs.dtype()))
        .map(edge -> Views.broadcast(edge, all).flatten());
  }
}
