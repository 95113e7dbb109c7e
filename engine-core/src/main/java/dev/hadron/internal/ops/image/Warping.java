package dev.hadron.internal.ops.image;

import static dev.hadron.internal.ops.Refusals.require;
import static dev.hadron.internal.ops.Refusals.requireFloating;
import static dev.hadron.internal.ops.Refusals.requireRank;
import static dev.hadron.internal.ops.Refusals.requireShape;

import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.internal.ir.expr.Expr;
import dev.hadron.internal.ops.array.Assembly;
import dev.hadron.internal.ops.array.Casts;
import dev.hadron.internal.ops.array.Sequences;
import dev.hadron.internal.ops.array.Split;
import dev.hadron.internal.ops.array.Views;
import dev.hadron.internal.ops.pointwise.Promotion;
import java.util.List;

/** Reads (N, C, H, W) images between their pixels. For definitions. */
public final class Warping {
  private Warping() {}

  /**
   * Samples at a grid (N, 2, H', W') of x and y, in which -1 and 1 are the centres of the outermost
   * pixels.
   */
  public static NDArray sample(NDArray images, NDArray grid) {
    requireRank("the data", images, 4);
    requireFloating("the data", images);
    requireRank("the grid", grid, 4);
    requireShape(
        "the grid", grid, images.shape().get(0), 2, grid.shape().get(2), grid.shape().get(3));
    List<NDArray> xy = Split.unstack(Casts.ifNeeded(grid, Expr.arithmeticType(images.dtype())), 1);
    NDArray samples =
        Bilinear.channelsFirst(
            Casts.widen(images),
            toPixels(xy.get(1), images.shape().get(2)),
            toPixels(xy.get(0), images.shape().get(3)));
    return Casts.ifNeeded(samples, images.dtype());
  }

  private static NDArray toPixels(NDArray coordinate, long size) {
    return coordinate.add(1).mul(size - 1).div(2);
  }

  /** Returns the grid that transforms (N, 6) make of an image of this size. */
  public static NDArray affineGrid(NDArray transforms, long height, long width) {
    requireRank("the transforms", transforms, 2);
    requireShape("the transforms", transforms, transforms.shape().get(0), 6);
    require(
        height > 0 && width > 0,
        "the grid's size must be positive, but it is %d by %d",
        height,
        width);
    DType dtype = Promotion.floating(transforms.dtype());
    NDArray points =
        Assembly.stack(
            List.of(
                Sequences.spanning(-1, 1, width, true, dtype).broadcastTo(height, width),
                Sequences.spanning(-1, 1, height, true, dtype)
                    .expandDims(1)
                    .broadcastTo(height, width),
                Assembly.constant(Shape.of(height, width), 1, dtype)),
            0);
    return Views.replaceAxes(
        Views.replaceAxes(transforms, 1, 2, 2, 3).matmul(Views.merge(points, 1, 3)),
        2,
        3,
        height,
        width);
  }

  /** Returns the grid that moves each pixel by a flow (N, 2, H, W), in pixels. */
  public static NDArray flowGrid(NDArray flow) {
    requireRank("the flow", flow, 4);
    long height = flow.shape().get(2);
    long width = flow.shape().get(3);
    requireShape("the flow", flow, flow.shape().get(0), 2, height, width);
    List<NDArray> xy = Split.unstack(flow, 1);
    return Assembly.stack(
        List.of(
            xy.get(0).add(NDArray.arange(width)).mul(2).div(width - 1).sub(1),
            xy.get(1).add(NDArray.arange(height).expandDims(1)).mul(2).div(height - 1).sub(1)),
        1);
  }
}
