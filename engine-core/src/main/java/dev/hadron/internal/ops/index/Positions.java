package dev.hadron.internal.ops.index;

import static dev.hadron.internal.ops.Refusals.require;

import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.internal.ir.expr.Expr;
import dev.hadron.internal.ir.expr.Scalar;
import dev.hadron.internal.ops.array.Casts;
import dev.hadron.internal.ops.pointwise.Elements;
import dev.hadron.internal.ops.pointwise.Promotion;
import java.util.ArrayDeque;
import java.util.List;

/** Turns indices of any dtype into int64 positions on an axis of some length. For definitions. */
public final class Positions {
  private Positions() {}

  /**
   * A negative index counts from the end. One that is out of range, or not whole, fails the result.
   */
  public static NDArray checked(NDArray indices, long length) {
    NDArray whole = truncated(indices);
    NDArray isValid = whole.ge(-length).and(whole.lt(length));
    NDArray valid =
        Elements.checked(
            indices.detach(),
            indices.dtype().isFloating() ? isValid.and(indices.eq(indices.floor())) : isValid,
            length == 0
                ? "an empty axis has no index"
                : "an index must be a whole number from " + -length + " to " + (length - 1));
    return Elements.map(
        truncated(valid), index -> index.lt(0).select(index.add(exactly(length)), index));
  }

  public static NDArray clipped(NDArray indices, long length) {
    return truncated(indices).minimum(length - 1).maximum(0);
  }

  public static NDArray wrapped(NDArray indices, long length) {
    return truncated(indices).mod(length);
  }

  public static NDArray truncated(NDArray indices) {
    return Casts.ifNeeded(indices, DType.INT64);
  }

  /** Converts positions on an axis of this length to a dtype, which must hold every one of them. */
  public static NDArray asExactly(NDArray positions, long length, DType dtype) {
    long limit =
        switch (dtype) {
          case FLOAT16 -> 1L << 11;
          case BFLOAT16 -> 1L << 8;
          case FLOAT32 -> 1L << 24;
          case BOOL -> 1;
          default -> Long.MAX_VALUE;
        };
    require(
        length - 1 <= limit && Promotion.holds(dtype, Math.max(0, length - 1)),
        "%s cannot hold every position on an axis of %d. Choose a wider dtype.",
        dtype,
        length);
    return Casts.ifNeeded(positions, dtype);
  }

  /** Returns the row-major position of one coordinate for each axis of a shape. */
  public static NDArray ravel(List<NDArray> coordinates, Shape shape) {
    NDArray position = coordinates.getFirst();
    for (int axis = 1; axis < shape.rank(); axis++) {
      position = position.mul(shape.get(axis)).add(coordinates.get(axis));
    }
    return position;
  }

  /** The reverse of {@link #ravel}. The first size plays no part. */
  public static List<NDArray> unravel(NDArray position, Shape shape) {
    var coordinates = new ArrayDeque<NDArray>();
    NDArray rest = position;
    for (int axis = shape.rank() - 1; axis > 0; axis--) {
      long size = Math.max(1, shape.get(axis));
      coordinates.addFirst(rest.mod(size));
      rest = rest.floorDiv(size);
    }
    coordinates.addFirst(rest);
    return List.copyOf(coordinates);
  }

  private static Expr exactly(long value) {
    return Expr.of(Scalar.of(value, DType.INT64));
  }
}
