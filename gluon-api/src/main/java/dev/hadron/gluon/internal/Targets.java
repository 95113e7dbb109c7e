package dev.hadron.gluon.internal;

import static dev.hadron.internal.ops.Refusals.require;

import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.internal.ir.Shapes;
import dev.hadron.internal.ir.primitive.Gather;
import dev.hadron.internal.ops.Ops;
import dev.hadron.internal.ops.array.Casts;
import dev.hadron.internal.ops.array.Views;
import dev.hadron.internal.ops.index.Positions;
import dev.hadron.internal.ops.pointwise.Elements;
import java.util.Arrays;
import java.util.List;

/** Checks labels against predictions, in the definitions of losses and metrics. */
public final class Targets {
  private Targets() {}

  /** Returns whether two shapes differ only in axes of size 1. */
  public static boolean correspond(Shape a, Shape b) {
    return Arrays.equals(withoutOnes(a), withoutOnes(b));
  }

  /** Gives an array the prediction's shape, so that (N) never broadcasts against (N, 1). */
  public static NDArray like(NDArray prediction, String role, NDArray array) {
    require(
        correspond(prediction.shape(), array.shape()),
        "the %s must have the prediction's shape, %s, but for axes of size 1, and has %s",
        role,
        prediction.shape(),
        array.shape());
    return Views.reshape(array, prediction.shape());
  }

  /** Returns the axis of the scores that holds the classes, counted from the front. */
  public static int classAxis(String owner, NDArray scores, int axis) {
    require(
        scores.shape().rank() >= 2,
        "scores need an axis for the batch and one for the classes, but the shape is %s",
        scores.shape());
    return Shapes.axis(owner, scores.shape(), axis);
  }

  /** Gives class numbers the shape of the scores, with size 1 on the class axis. */
  public static NDArray alongClasses(NDArray scores, int axis, NDArray labels) {
    Shape withAxis = Shapes.with(scores.shape(), axis, 1);
    Shape withoutAxis = Shapes.without(scores.shape(), List.of(axis));
    require(
        labels.shape().equals(withAxis) || labels.shape().equals(withoutAxis),
        "scores %s need one class number each, in labels of shape %s, but the labels have shape %s",
        scores.shape(),
        withoutAxis,
        labels.shape());
    return Views.reshape(labels, withAxis);
  }

  /** Returns class numbers as int64. One that is not a class fails the result. */
  public static NDArray classes(String role, NDArray numbers, long count) {
    NDArray plain = numbers.detach();
    NDArray whole = Positions.truncated(plain);
    NDArray isClass = whole.ge(0).and(whole.lt(count));
    return Positions.truncated(
        Elements.checked(
            plain,
            plain.dtype().isFloating() ? isClass.and(plain.eq(plain.floor())) : isClass,
            "a "
                + role
                + " must be a whole number from 0"
                + (count == Long.MAX_VALUE ? " up" : " to " + (count - 1))));
  }

  /** Returns where labels are not the ignored one. They compare as numbers, whatever the dtype. */
  public static NDArray counted(NDArray labels, long ignored) {
    return Casts.ifNeeded(labels, DType.FLOAT64).ne((double) ignored);
  }

  /**
   * Returns the values of the labels' classes. The labels are as {@link #alongClasses} gives them,
   * and one that is not a class fails the result.
   */
  public static NDArray pick(NDArray values, int axis, NDArray labels) {
    return Ops.apply(new Gather(axis), values, labels);
  }

  /** Returns p, which fails if an element is outside 0 to 1. NaN passes, as it does in scores. */
  public static NDArray probabilities(NDArray p) {
    return Elements.checked(
        p, p.lt(0).or(p.gt(1)).not(), "a predicted probability must be from 0 to 1");
  }

  private static long[] withoutOnes(Shape shape) {
    return Arrays.stream(shape.toArray()).filter(size -> size != 1).toArray();
  }
}
