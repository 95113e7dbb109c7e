package dev.hadron.internal.ops.array;

import static dev.hadron.internal.ops.Refusals.require;

import dev.hadron.NDArray;
import dev.hadron.internal.ir.Shapes;

/**
 * Sorting in either direction, for definitions. Ties keep their order, and NaN counts as the
 * largest.
 */
public final class Ordering {
  private Ordering() {}

  public static NDArray positions(NDArray x, int axis, boolean isAscending) {
    return isAscending
        ? x.argsort(axis)
        : x.flip(axis).argsort(axis).flip(axis).neg().add(x.shape().get(axis) - 1);
  }

  /** The positions of the first {@code k} in that order. */
  public static NDArray first(NDArray x, long k, int axis, boolean isAscending) {
    long length = x.shape().get(Shapes.axis("topK", x.shape(), axis));
    require(
        k >= 0 && k <= length,
        "k must be from 0 to the size of axis %d of %s, but it is %d",
        axis,
        x.shape(),
        k);
    return positions(x, axis, isAscending).slice(axis, 0, k);
  }

  /** Each element's place in that order. */
  public static NDArray ranks(NDArray x, int axis, boolean isAscending) {
    return positions(x, axis, isAscending).argsort(axis);
  }

  /** The positions at which a condition holds, in order, then the others. */
  public static NDArray trueFirst(NDArray condition, int axis) {
    return condition.not().argsort(axis);
  }
}
