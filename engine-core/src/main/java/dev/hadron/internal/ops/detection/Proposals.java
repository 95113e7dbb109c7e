package dev.hadron.internal.ops.detection;

import static dev.hadron.internal.ops.Refusals.require;
import static dev.hadron.internal.ops.Refusals.requireRank;
import static dev.hadron.internal.ops.Refusals.requireShape;

import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.internal.ir.Shapes;
import dev.hadron.internal.ops.CompositeOp;
import dev.hadron.internal.ops.array.Assembly;
import dev.hadron.internal.ops.array.Casts;
import dev.hadron.internal.ops.array.Ordering;
import dev.hadron.internal.ops.array.Sequences;
import dev.hadron.internal.ops.array.Split;
import dev.hadron.internal.ops.array.Views;
import dev.hadron.internal.ops.index.Positions;
import dev.hadron.internal.ops.index.Rows;
import dev.hadron.internal.ops.pointwise.Elements;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/**
 * The last step of Faster R-CNN's region proposal network. Takes scores (N, 2 A, H, W), offsets (N,
 * 4 A, H, W) and each image's (height, width, scale). Gives {@code kept} regions for each image,
 * repeating them if fewer survive, and their scores. Boxes are in pixels, with both edges included.
 *
 * @param movesCorners whether offsets are added to the corners, and are not R-CNN's shifts and
 *     scales
 */
public record Proposals(
    int stride,
    List<Double> scales,
    List<Double> ratios,
    double minSize,
    long candidates,
    float threshold,
    long kept,
    boolean movesCorners)
    implements CompositeOp {
  @Override
  public List<NDArray> define(List<NDArray> inputs) {
    NDArray probabilities = Casts.widen(inputs.get(0));
    requireRank("the scores", probabilities, 4);
    Shape shape = probabilities.shape();
    long batch = shape.get(0);
    long kinds = (long) scales.size() * ratios.size();
    requireShape("the scores", probabilities, Shapes.with(shape, 1, 2 * kinds));
    requireShape("the offsets", inputs.get(1), Shapes.with(shape, 1, 4 * kinds));
    requireShape("the image sizes", inputs.get(2), batch, 3);
    require(
        stride > 0 && kept > 0 && shape.size() > 0,
        "needs scores, a positive stride and a positive number to keep, but has %s, %d and %d",
        shape,
        stride,
        kept);
    List<NDArray> image = Split.evenly(Casts.widen(inputs.get(2)), 1, 3);
    NDArray offsets = Views.moveAxis(Casts.widen(inputs.get(1)), 1, -1).reshape(batch, -1, 4);
    Boxes boxes = place(anchors(shape, probabilities.dtype()), offsets, image.get(0), image.get(1));

    // Boxes that are too small, or that belong to the padding around an image, come last.
    NDArray least = image.get(2).mul(minSize);
    NDArray isSmall = boxes.width().add(1).lt(least).or(boxes.height().add(1).lt(least));
    List<NDArray> cell =
        Positions.unravel(
            NDArray.arange(offsets.shape().get(1)), Shape.of(shape.get(2), shape.get(3), kinds));
    NDArray isInImage =
        cell.get(0)
            .lt(image.get(0).div(stride).floor())
            .and(cell.get(1).lt(image.get(1).div(stride).floor()));
    NDArray scores =
        Elements.keep(
            Views.moveAxis(probabilities.slice(1, kinds, 2 * kinds), 1, -1).reshape(batch, -1),
            isInImage.and(isSmall.not()),
            -1);
    NDArray growth = least.div(2).mul(isSmall);
    NDArray corners =
        new Boxes(
                boxes.left().sub(growth),
                boxes.top().sub(growth),
                boxes.right().add(growth),
                boxes.bottom().add(growth))
            .corners();

    NDArray chosen = choose(corners, scores);
    NDArray images = NDArray.arange(batch).reshape(batch, 1, 1).broadcastTo(batch, kept, 1);
    NDArray regions =
        Assembly.concat(List.of(images, Rows.ofEachBatch(corners, chosen)), 2).reshape(-1, 5);
    return Stream.of(regions, scores.takeAlongAxis(chosen, 1).reshape(-1, 1))
        .map(result -> Casts.ifNeeded(result.detach(), inputs.get(0).dtype()))
        .toList();
  }

  private Boxes anchors(Shape scores, DType dtype) {
    double[] widths = ratios.stream().flatMapToDouble(ratio -> scaled(baseWidth(ratio))).toArray();
    double[] heights =
        ratios.stream()
            .flatMapToDouble(ratio -> scaled(Math.floor(baseWidth(ratio) * ratio + 0.5)))
            .toArray();
    double centre = stride / 2.0;
    return Anchors.around(
        Sequences.of(centre, stride, scores.get(2), dtype),
        Sequences.of(centre, stride, scores.get(3), dtype),
        widths,
        heights);
  }

  private double baseWidth(double ratio) {
    return Math.floor(Math.sqrt(Math.floor((double) stride * stride / ratio)) + 0.5);
  }

  private DoubleStream scaled(double size) {
    return scales.stream().mapToDouble(scale -> size * scale);
  }

  /** The anchors end one past their last pixel, and the result at it. */
  private Boxes place(Boxes anchors, NDArray offsets, NDArray height, NDArray width) {
    Boxes moved =
        movesCorners
            ? Boxes.ofCorners(anchors.corners().add(offsets))
            : anchors.movedBy(offsets, Double.POSITIVE_INFINITY);
    BinaryOperator<NDArray> within = (edge, size) -> edge.minimum(size.sub(1)).maximum(0);
    return new Boxes(
        within.apply(moved.left(), width),
        within.apply(moved.top(), height),
        within.apply(moved.right().sub(1), width),
        within.apply(moved.bottom().sub(1), height));
  }

  private NDArray choose(NDArray corners, NDArray scores) {
    NDArray best =
        Ordering.positions(scores, 1, false)
            .slice(1, 0, candidates > 0 ? candidates : Long.MAX_VALUE);
    NDArray covered = Rows.ofEachBatch(corners, best).add(NDArray.of(new int[] {0, 0, 1, 1}));
    NDArray all = Assembly.constant(best.shape(), 1, DType.BOOL);
    NDArray survives = new Suppression(threshold).survivors(covered, all, all);
    NDArray turns = NDArray.arange(kept).mod(survives.sumKeepingAxes(1));
    return best.takeAlongAxis(Ordering.trueFirst(survives, 1).takeAlongAxis(turns, 1), 1);
  }
}
