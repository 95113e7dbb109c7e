package dev.hadron.internal.ops.array;

import static dev.hadron.internal.ops.Refusals.require;

import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.internal.ir.Shapes;
import dev.hadron.internal.ir.primitive.Broadcast;
import dev.hadron.internal.ir.primitive.Permute;
import dev.hadron.internal.ir.primitive.Reshape;
import dev.hadron.internal.ir.primitive.Slice;
import dev.hadron.internal.ops.Ops;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Turns the arguments that users write, with negative positions and sizes left out, into views. */
public final class Views {
  private Views() {}

  public static NDArray reshape(NDArray x, long... sizes) {
    long[] resolved = sizes.clone();
    int[] unknown = IntStream.range(0, sizes.length).filter(axis -> sizes[axis] == -1).toArray();
    if (unknown.length > 1 || Arrays.stream(sizes).anyMatch(size -> size < -1)) {
      throw new IllegalArgumentException(
          "reshape: one size may be -1, and no other negative, but they are "
              + Arrays.toString(sizes));
    }
    if (unknown.length == 1) {
      resolved[unknown[0]] = 1;
      long known = Shape.of(resolved).size();
      if (known == 0 || x.shape().size() % known != 0) {
        throw new IllegalArgumentException(
            "reshape: no one size in place of -1 makes "
                + Arrays.toString(sizes)
                + " hold the "
                + x.shape().size()
                + " elements of "
                + x.shape());
      }
      resolved[unknown[0]] = x.shape().size() / known;
    }
    return reshape(x, Shape.of(resolved));
  }

  public static NDArray reshape(NDArray x, Shape shape) {
    return Ops.apply(new Reshape(shape), x);
  }

  public static NDArray broadcast(NDArray x, Shape shape) {
    return Ops.apply(new Broadcast(shape), x);
  }

  /**
   * Makes one axis of those from {@code from} up to {@code to}. Of none, it makes an axis of size
   * 1.
   */
  public static NDArray merge(NDArray x, int from, int to) {
    return replaceAxes(x, from, to, Shapes.part(x.shape(), from, to).size());
  }

  /** Puts other sizes in place of the axes from {@code from} up to {@code to}. */
  public static NDArray replaceAxes(NDArray x, int from, int to, long... sizes) {
    return reshape(
        x,
        Shapes.join(
            Shapes.part(x.shape(), 0, from),
            Shape.of(sizes),
            Shapes.part(x.shape(), to, x.shape().rank())));
  }

  /** Adds leading axes of size 1. */
  public static NDArray withRank(NDArray x, int rank) {
    return replaceAxes(
        x, 0, 0, LongStream.generate(() -> 1).limit(rank - x.shape().rank()).toArray());
  }

  /** Shapes a vector so that it broadcasts along one axis of an array of this rank. */
  public static NDArray onAxis(NDArray vector, int axis, int rank) {
    return reshape(
        vector,
        Shape.of(
            IntStream.range(0, rank)
                .mapToLong(each -> each == axis ? vector.shape().size() : 1)
                .toArray()));
  }

  public static NDArray expandDims(NDArray x, int axis) {
    int rank = x.shape().rank();
    if (axis < -rank - 1 || axis > rank) {
      throw new IllegalArgumentException(
          "expandDims: axis " + axis + " is out of range for shape " + x.shape());
    }
    int at = axis < 0 ? axis + rank + 1 : axis;
    return reshape(
        x,
        Shapes.join(Shapes.part(x.shape(), 0, at), Shape.of(1), Shapes.part(x.shape(), at, rank)));
  }

  public static NDArray squeeze(NDArray x, int axis) {
    int at = Shapes.axis("squeeze", x.shape(), axis);
    if (x.shape().get(at) != 1) {
      throw new IllegalArgumentException(
          "squeeze: axis " + axis + " of " + x.shape() + " must have size 1");
    }
    return reshape(x, Shapes.without(x.shape(), List.of(at)));
  }

  public static NDArray permute(NDArray x, List<Integer> axes) {
    return Ops.apply(new Permute(axes), x);
  }

  public static NDArray swapAxes(NDArray x, int first, int second) {
    var axes = new ArrayList<>(Shapes.range(0, x.shape().rank()));
    Collections.swap(
        axes,
        Shapes.axis("swapAxes", x.shape(), first),
        Shapes.axis("swapAxes", x.shape(), second));
    return permute(x, axes);
  }

  /** Moves one axis, and keeps the others in order. */
  public static NDArray moveAxis(NDArray x, int from, int to) {
    var axes = new ArrayList<>(Shapes.range(0, x.shape().rank()));
    axes.add(
        Shapes.axis("moveAxis", x.shape(), to),
        axes.remove(/* index */ Shapes.axis("moveAxis", x.shape(), from)));
    return permute(x, axes);
  }

  /** Moves a run of axes so that it starts at {@code to}, and keeps the others in order. */
  public static NDArray moveAxes(NDArray x, int from, int count, int to) {
    List<Integer> moved = Shapes.range(from, from + count);
    var axes = new ArrayList<>(Shapes.otherAxes(x.shape().rank(), moved));
    axes.addAll(to, moved);
    return permute(x, axes);
  }

  /** Python's {@code start:stop:step}. */
  public static NDArray slice(NDArray x, int axis, long start, long stop, long step) {
    int at = Shapes.axis("slice", x.shape(), axis);
    return Ops.apply(Slice.along(x.shape(), at, range(x.shape().get(at), start, stop, step)), x);
  }

  /** Resolves Python's {@code start:stop:step} on an axis of this size. */
  public static Slice.Range range(long size, long start, long stop, long step) {
    require(step != 0, "slice: the step cannot be 0");
    long first = bound(start, size, step);
    long count = Math.max(0, Math.ceilDiv(bound(stop, size, step) - first, step));
    return new Slice.Range(first, count, count > 1 ? step : 1);
  }

  private static long bound(long position, long size, long step) {
    long lowest = step < 0 ? -1 : 0;
    return Math.clamp(position < 0 ? position + size : position, lowest, size + lowest);
  }

  public static NDArray get(NDArray x, long... indices) {
    Shape shape = x.shape();
    require(
        indices.length <= shape.rank(),
        "get: there are %d indices, but the shape is %s",
        indices.length,
        shape);
    if (IntStream.range(0, indices.length)
        .anyMatch(axis -> indices[axis] < -shape.get(axis) || indices[axis] >= shape.get(axis))) {
      throw new IllegalArgumentException(
          "get: index " + Arrays.toString(indices) + " is out of range for shape " + shape);
    }
    var slice =
        new Slice(
            IntStream.range(0, shape.rank())
                .mapToObj(
                    axis ->
                        axis < indices.length
                            ? new Slice.Range(Math.floorMod(indices[axis], shape.get(axis)), 1, 1)
                            : Slice.Range.all(shape.get(axis)))
                .toList());
    try (NDArray part = Ops.apply(slice, x)) {
      return reshape(part, Shapes.part(shape, indices.length, shape.rank()));
    }
  }
}
