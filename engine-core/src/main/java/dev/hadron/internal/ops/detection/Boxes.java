package dev.hadron.internal.ops.detection;

import static dev.hadron.internal.ops.Refusals.require;

import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.internal.ir.Shapes;
import dev.hadron.internal.ops.array.Assembly;
import dev.hadron.internal.ops.array.Casts;
import dev.hadron.internal.ops.array.Split;
import dev.hadron.internal.ops.array.Views;
import dev.hadron.internal.ops.pointwise.Elements;
import java.util.Collections;
import java.util.List;
import java.util.function.UnaryOperator;

/** Boxes by their edges. In an array, a box is four numbers on the last axis. For definitions. */
public record Boxes(NDArray left, NDArray top, NDArray right, NDArray bottom) {
  /** Reads (left, top, right, bottom). */
  public static Boxes ofCorners(NDArray boxes) {
    List<NDArray> parts = columns(boxes);
    return new Boxes(parts.get(0), parts.get(1), parts.get(2), parts.get(3));
  }

  /** Reads (x, y, width, height). */
  public static Boxes ofCentres(NDArray boxes) {
    List<NDArray> parts = columns(boxes);
    return around(parts.get(0), parts.get(1), parts.get(2), parts.get(3));
  }

  static Boxes around(NDArray x, NDArray y, NDArray width, NDArray height) {
    return new Boxes(
        x.sub(width.div(2)), y.sub(height.div(2)), x.add(width.div(2)), y.add(height.div(2)));
  }

  private static List<NDArray> columns(NDArray boxes) {
    require(
        boxes.shape().rank() > 0 && boxes.shape().get(-1) == 4,
        "a box is four numbers on the last axis, but the shape is %s",
        boxes.shape());
    return Split.unstack(Casts.widen(boxes), boxes.shape().rank() - 1);
  }

  public NDArray corners() {
    return Assembly.stack(List.of(left, top, right, bottom), -1);
  }

  public NDArray centres() {
    return Assembly.stack(List.of(x(), y(), width(), height()), -1);
  }

  NDArray x() {
    return left.add(right).div(2);
  }

  NDArray y() {
    return top.add(bottom).div(2);
  }

  NDArray width() {
    return right.sub(left);
  }

  NDArray height() {
    return bottom.sub(top);
  }

  public Boxes map(UnaryOperator<NDArray> change) {
    return new Boxes(
        change.apply(left), change.apply(top), change.apply(right), change.apply(bottom));
  }

  /** Returns the intersection over the union with boxes that broadcast with these. */
  public NDArray overlap(Boxes other) {
    NDArray shared =
        new Boxes(
                left.maximum(other.left),
                top.maximum(other.top),
                right.minimum(other.right),
                bottom.minimum(other.bottom))
            .area();
    return Elements.map(
        shared,
        area().add(other.area()),
        (common, both) -> common.div(common.le(0).select(1, both.sub(common))));
  }

  /**
   * Returns the overlap of each of these with each other box. The shape is this one's, then the
   * other's.
   */
  public NDArray overlapOfAllPairs(Boxes other) {
    Shape ones = Shapes.of(Collections.nCopies(other.left.shape().rank(), 1L));
    return map(edge -> Views.reshape(edge, Shapes.join(edge.shape(), ones))).overlap(other);
  }

  private NDArray area() {
    return width().relu().mul(height().relu());
  }

  /**
   * Returns R-CNN's four numbers that turn these boxes into the targets: shifts in units of size,
   * and log scales.
   */
  public NDArray offsetsTo(Boxes targets) {
    return Assembly.stack(
        List.of(
            targets.x().sub(x()).div(width()),
            targets.y().sub(y()).div(height()),
            targets.width().div(width()).log(),
            targets.height().div(height()).log()),
        -1);
  }

  /** The reverse of {@link #offsetsTo}, with a limit on the log scales. */
  public Boxes movedBy(NDArray offsets, double maxLogScale) {
    List<NDArray> by = columns(offsets);
    return around(
        by.get(0).mul(width()).add(x()),
        by.get(1).mul(height()).add(y()),
        by.get(2).minimum(maxLogScale).exp().mul(width()),
        by.get(3).minimum(maxLogScale).exp().mul(height()));
  }
}
