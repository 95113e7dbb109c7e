package dev.hadron.internal.ops.array;

import static dev.hadron.internal.ops.Refusals.require;
import static dev.hadron.internal.ops.Refusals.requireRankAtLeast;

import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.internal.ir.Shapes;
import dev.hadron.internal.ir.primitive.Slice;
import dev.hadron.internal.ops.pointwise.Elements;

/**
 * Diagonals and triangles of the matrices on the last two axes. A positive offset is above the main
 * diagonal.
 */
public final class Diagonals {
  private Diagonals() {}

  /** Replaces the two axes with one. */
  public static NDArray extract(NDArray x, long offset) {
    requireRankAtLeast("the array", x, 2);
    return Views.merge(x, x.shape().rank() - 2, x.shape().rank())
        .slice(-1, start(x.shape(), offset), stop(x.shape(), offset), x.shape().get(-1) + 1);
  }

  /** The reverse of {@link #extract}, with zeros elsewhere. */
  public static NDArray embed(NDArray diagonal, long offset) {
    requireRankAtLeast("the diagonal", diagonal, 1);
    int last = diagonal.shape().rank() - 1;
    long side = diagonal.shape().get(last) + Math.abs(offset);
    Shape result = Shapes.join(Shapes.part(diagonal.shape(), 0, last), Shape.of(side, side));
    Shape flat = Shapes.with(diagonal.shape(), last, side * side);
    var range = new Slice.Range(start(result, offset), diagonal.shape().get(last), side + 1);
    return Views.reshape(Assembly.embed(diagonal, flat, Slice.along(flat, last, range), 0), result);
  }

  private static long start(Shape shape, long offset) {
    return offset >= 0 ? offset : Math.min(-offset, shape.get(-2)) * shape.get(-1);
  }

  private static long stop(Shape shape, long offset) {
    long count = Math.min(shape.get(-2) + Math.min(offset, 0), shape.get(-1) - Math.max(offset, 0));
    return start(shape, offset) + Math.max(0, count) * (shape.get(-1) + 1);
  }

  public static NDArray eye(long rows, long columns, long offset, DType dtype) {
    require(
        rows >= 0 && columns >= 0,
        "sizes cannot be negative, but they are %d and %d",
        rows,
        columns);
    return offsets(rows, columns).eq(offset).asType(dtype);
  }

  /** Zeroes what is above a diagonal. */
  public static NDArray lower(NDArray x, long offset) {
    return Elements.keep(x, offsets(x).le(offset), 0);
  }

  /** Zeroes what is below a diagonal. */
  public static NDArray upper(NDArray x, long offset) {
    return Elements.keep(x, offsets(x).ge(offset), 0);
  }

  public static NDArray triangle(NDArray x, boolean isLower) {
    return isLower ? lower(x, 0) : upper(x, 0);
  }

  private static NDArray offsets(NDArray x) {
    requireRankAtLeast("the array", x, 2);
    return offsets(x.shape().get(-2), x.shape().get(-1));
  }

  private static NDArray offsets(long rows, long columns) {
    return NDArray.arange(columns).sub(NDArray.arange(rows).expandDims(1));
  }
}
