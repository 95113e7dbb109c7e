package dev.hadron.internal.ir;

import dev.hadron.Shape;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Rules on shapes and axes. Each error starts with the operator's name. */
public final class Shapes {
  public static final Shape SCALAR = Shape.of();

  private Shapes() {}

  /** NumPy's rule: align the last axes, and stretch sizes of 1. */
  public static Shape broadcast(String op, List<Shape> shapes) {
    long[] sizes = new long[shapes.stream().mapToInt(Shape::rank).max().orElse(0)];
    Arrays.fill(sizes, 1);
    for (Shape shape : shapes) {
      for (int axis = -shape.rank(); axis < 0; axis++) {
        long size = shape.get(axis);
        long known = sizes[sizes.length + axis];
        if (known == 1) {
          sizes[sizes.length + axis] = size;
        } else if (size != 1 && size != known) {
          String all = shapes.stream().map(Shape::toString).collect(Collectors.joining(" and "));
          throw new IllegalArgumentException(
              op
                  + ": shapes "
                  + all
                  + " do not broadcast: sizes must be equal or 1, but axis "
                  + axis
                  + " has "
                  + known
                  + " and "
                  + size);
        }
      }
    }
    return Shape.of(sizes);
  }

  public static void requireBroadcastable(String op, Shape from, Shape to) {
    if (from.rank() > to.rank()
        || IntStream.range(-from.rank(), 0)
            .anyMatch(axis -> from.get(axis) != 1 && from.get(axis) != to.get(axis))) {
      throw new IllegalArgumentException(
          op
              + ": shape "
              + from
              + " does not broadcast to "
              + to
              + ": counting from the last axis, each size must be equal or 1");
    }
  }

  /** Returns the axis counted from the start. */
  public static int axis(String op, Shape shape, int axis) {
    if (axis < -shape.rank() || axis >= shape.rank()) {
      throw new IllegalArgumentException(
          op + ": axis " + axis + " is out of range for shape " + shape);
    }
    return axis < 0 ? axis + shape.rank() : axis;
  }

  /** Returns the axes counted from the start, in the order given. */
  public static List<Integer> axes(String op, Shape shape, int... axes) {
    List<Integer> resolved = Arrays.stream(axes).mapToObj(each -> axis(op, shape, each)).toList();
    if (new HashSet<>(resolved).size() < resolved.size()) {
      throw new IllegalArgumentException(
          op + ": axes " + Arrays.toString(axes) + " name an axis of " + shape + " twice");
    }
    return resolved;
  }

  public static List<Integer> range(int from, int to) {
    return IntStream.range(from, to).boxed().toList();
  }

  public static List<Integer> otherAxes(int rank, List<Integer> axes) {
    return IntStream.range(0, rank).filter(axis -> !axes.contains(axis)).boxed().toList();
  }

  public static Shape of(List<Long> sizes) {
    return Shape.of(sizes.stream().mapToLong(Long::longValue).toArray());
  }

  public static List<Long> sizes(Shape shape) {
    return Arrays.stream(shape.toArray()).boxed().toList();
  }

  /** Returns the axes counted from the start, or all of them if none is given. */
  public static List<Integer> axesOrAll(String op, Shape shape, int... axes) {
    return axes.length == 0 ? range(0, shape.rank()) : axes(op, shape, axes);
  }

  public static Shape without(Shape shape, List<Integer> axes) {
    return select(shape, otherAxes(shape.rank(), axes));
  }

  public static Shape with(Shape shape, int axis, long size) {
    long[] sizes = shape.toArray();
    sizes[axis] = size;
    return Shape.of(sizes);
  }

  public static Shape select(Shape shape, List<Integer> axes) {
    return Shape.of(axes.stream().mapToLong(shape::get).toArray());
  }

  /** Returns the axes from {@code from} up to {@code to}. */
  public static Shape part(Shape shape, int from, int to) {
    return Shape.of(Arrays.copyOfRange(shape.toArray(), from, to));
  }

  public static Shape join(Shape... parts) {
    return Shape.of(
        Arrays.stream(parts).flatMapToLong(part -> Arrays.stream(part.toArray())).toArray());
  }
}
