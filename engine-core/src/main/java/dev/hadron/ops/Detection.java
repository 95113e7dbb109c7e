package dev.hadron.ops;

import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.internal.ops.Routine;
import dev.hadron.internal.ops.array.Casts;
import dev.hadron.internal.ops.detection.Binning;
import dev.hadron.internal.ops.detection.Boxes;
import dev.hadron.internal.ops.detection.RegionGrid;
import dev.hadron.internal.ops.detection.Suppression;
import dev.hadron.internal.ops.pointwise.Promotion;
import java.util.List;
import java.util.function.Function;

/**
 * Functions for object detection. A <i>box</i> is (left, top, right, bottom) on the last axis. A
 * <i>region</i> is a row of (image, left, top, right, bottom), where the first number is a position
 * in the batch, or negative for padding, which gives zeros.
 */
public final class Detection {
  private Detection() {}

  /** Turns (x, y, width, height) into boxes. */
  public static NDArray fromCenters(NDArray centers) {
    return ofBoxes("fromCenters", List.of(centers), in -> Boxes.ofCentres(in.get(0)).corners());
  }

  /** Turns boxes into (x, y, width, height). */
  public static NDArray toCenters(NDArray boxes) {
    return ofBoxes("toCenters", List.of(boxes), in -> Boxes.ofCorners(in.get(0)).centres());
  }

  /** Returns the intersection over the union of all pairs: (N, 4) and (M, 4) give (N, M). */
  public static NDArray iou(NDArray first, NDArray second) {
    return ofBoxes(
        "iou",
        List.of(first, second),
        in -> Boxes.ofCorners(in.get(0)).overlapOfAllPairs(Boxes.ofCorners(in.get(1))));
  }

  /**
   * Returns the offsets from anchors to boxes: the centre's shift in units of the anchor's size,
   * and the logarithms of the scales.
   */
  public static NDArray encode(NDArray anchors, NDArray boxes) {
    return ofBoxes(
        "encode",
        List.of(anchors, boxes),
        in -> Boxes.ofCorners(in.get(0)).offsetsTo(Boxes.ofCorners(in.get(1))));
  }

  /** Returns the boxes that offsets make of anchors, which reverses {@link #encode}. */
  public static NDArray decode(NDArray anchors, NDArray offsets) {
    return ofBoxes(
        "decode",
        List.of(anchors, offsets),
        in -> Boxes.ofCorners(in.get(0)).movedBy(in.get(1), Double.POSITIVE_INFINITY).corners());
  }

  private static NDArray ofBoxes(
      String name, List<NDArray> inputs, Function<List<NDArray>, NDArray> function) {
    return Routine.apply(
        name,
        List.of(),
        inputs,
        in ->
            Casts.ifNeeded(
                function.apply(in),
                Promotion.floating(Promotion.of(in.getFirst().dtype(), in.getLast().dtype()))));
  }

  /**
   * Non-maximum suppression. Returns a bool for each score: whether no surviving box with a higher
   * score overlaps its box by more than {@code maxIou}. Leading axes are a batch.
   */
  public static NDArray nms(NDArray boxes, NDArray scores, double maxIou) {
    try (NDArray oneClass = NDArray.full(scores.shape(), 0, DType.BOOL, scores.context())) {
      return nms(boxes, scores, oneClass, maxIou);
    }
  }

  /** The same, among the boxes of each class. */
  public static NDArray nms(NDArray boxes, NDArray scores, NDArray classes, double maxIou) {
    return Routine.apply(
        "nms",
        List.of(maxIou),
        List.of(boxes, scores, classes),
        in -> new Suppression((float) maxIou).survivorsByScore(in.get(0), in.get(1), in.get(2)));
  }

  /**
   * Returns (regions, channels, height, width): the mean of interpolated samples in each bin of
   * each region. Whole coordinates are the corners of pixels. The regions get no gradient.
   *
   * @param scale multiplies the regions, such as 1/16 for features at that stride
   */
  public static NDArray roiAlign(
      NDArray features, NDArray regions, int height, int width, double scale) {
    var grid =
        new RegionGrid(
            new Binning.Interpolated(scale, 0, true), height, width, RegionGrid.SHARED_CHANNELS);
    return Routine.apply(
        "roiAlign",
        List.of(grid),
        List.of(features, regions),
        in -> grid.mean(in.get(0), in.get(1)));
  }

  /**
   * As {@link #roiAlign}, but takes each bin's maximum, after rounding the regions to whole pixels.
   */
  public static NDArray roiPool(
      NDArray features, NDArray regions, int height, int width, double scale) {
    var grid =
        new RegionGrid(new Binning.Snapped(scale), height, width, RegionGrid.SHARED_CHANNELS);
    return Routine.apply(
        "roiPool", List.of(grid), List.of(features, regions), in -> grid.max(in.get(0), in.get(1)));
  }
}
