package dev.hadron;

import java.util.Arrays;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The sizes of an array's axes. A scalar has no axes, and a size may be 0. Immutable. */
public final class Shape {
  private static final int MAX_RANK = 32;

  /** Keeps every count of bytes, and sums of a few of them, inside a {@code long}. */
  private static final long MAX_SIZE = 1L << 56;

  private final long[] sizes;
  private final long size;

  private Shape(long[] sizes) {
    this.sizes = sizes;
    if (sizes.length > MAX_RANK) {
      throw new IllegalArgumentException(
          "a shape has at most " + MAX_RANK + " axes, but this one has " + sizes.length);
    }
    long product = 1;
    boolean empty = false;
    for (long each : sizes) {
      if (each < 0) {
        throw new IllegalArgumentException("a size cannot be negative, but the shape is " + this);
      }
      if (each > MAX_SIZE / product) {
        throw new IllegalArgumentException("the shape " + this + " has more than 2^56 elements");
      }
      empty |= each == 0;
      product *= Math.max(each, 1);
    }
    this.size = empty ? 0 : product;
  }

  /** Returns the shape with these sizes. */
  public static Shape of(long... sizes) {
    return new Shape(sizes.clone());
  }

  /** Returns the number of axes. */
  public int rank() {
    return sizes.length;
  }

  /** Returns the number of elements. */
  public long size() {
    return size;
  }

  /** Returns the size of one axis. A negative axis counts from the end. */
  public long get(int axis) {
    if (axis < -sizes.length || axis >= sizes.length) {
      throw new IllegalArgumentException("the shape " + this + " has no axis " + axis);
    }
    return sizes[axis < 0 ? axis + sizes.length : axis];
  }

  /** Returns the sizes, in a new array. */
  public long[] toArray() {
    return sizes.clone();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Shape shape && Arrays.equals(sizes, shape.sizes);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(sizes);
  }

  /** Returns the sizes in parentheses, such as {@code (2, 3)}. */
  @Override
  public String toString() {
    return Arrays.stream(sizes)
        .mapToObj(Long::toString)
        .collect(Collectors.joining(", ", "(", ")"));
  }
}
