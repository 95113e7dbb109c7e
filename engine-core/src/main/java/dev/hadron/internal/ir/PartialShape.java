package dev.hadron.internal.ir;

import dev.hadron.Shape;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A shape of known rank, some of whose sizes may be {@link #UNKNOWN}. */
public record PartialShape(List<Long> sizes) {
  public static final long UNKNOWN = -1;

  public PartialShape {
    sizes = List.copyOf(sizes);
  }

  public static PartialShape of(long... sizes) {
    return new PartialShape(
        Arrays.stream(sizes).map(size -> Math.max(UNKNOWN, size)).boxed().toList());
  }

  /** Reads sizes as MXNet writes them, with 0 for one that is unknown. */
  public static PartialShape ofMxnet(List<Long> sizes) {
    return new PartialShape(sizes.stream().map(size -> size > 0 ? size : UNKNOWN).toList());
  }

  public Optional<Shape> complete() {
    return sizes.contains(UNKNOWN) ? Optional.empty() : Optional.of(Shapes.of(sizes));
  }

  /** Returns the shape with one size in place of each unknown one. */
  public Shape filledWith(long size) {
    return Shapes.of(sizes.stream().map(each -> each == UNKNOWN ? size : each).toList());
  }

  /** Returns the shape with another's sizes, axis for axis, in place of the unknown ones. */
  public Shape filledFrom(Shape other) {
    return Shape.of(
        IntStream.range(0, sizes.size())
            .mapToLong(axis -> sizes.get(axis) == UNKNOWN ? other.get(axis) : sizes.get(axis))
            .toArray());
  }

  public boolean accepts(Shape shape) {
    return shape.rank() == sizes.size()
        && IntStream.range(0, shape.rank())
            .allMatch(axis -> sizes.get(axis) == UNKNOWN || sizes.get(axis) == shape.get(axis));
  }

  @Override
  public String toString() {
    return sizes.stream()
        .map(size -> size == UNKNOWN ? "?" : size.toString())
        .collect(Collectors.joining(", ", "(", ")"));
  }
}
