package dev.hadron.internal.ir.primitive;

import dev.hadron.Shape;
import dev.hadron.internal.ir.Layout;
import java.util.List;
import java.util.stream.IntStream;

/** Evenly spaced positions along each axis. */
public record Slice(List<Range> ranges) implements View {
  /** {@code count} positions from {@code start}. The step may be negative. */
  public record Range(long start, long count, long step) {
    public static Range all(long size) {
      return new Range(0, size, 1);
    }

    boolean fits(long size) {
      long last = start + (count - 1) * step;
      return count == 0
          || (count > 0 && Math.min(start, last) >= 0 && Math.max(start, last) < size);
    }
  }

  public Slice {
    ranges = List.copyOf(ranges);
  }

  /** Takes a range of one axis, and all of the others. */
  public static Slice along(Shape shape, int axis, Range range) {
    return new Slice(
        IntStream.range(0, shape.rank())
            .mapToObj(each -> each == axis ? range : Range.all(shape.get(each)))
            .toList());
  }

  @Override
  public String name() {
    return "slice";
  }

  @Override
  public Layout layout(Layout input) {
    Shape shape = input.shape();
    if (ranges.size() != shape.rank()
        || !IntStream.range(0, shape.rank())
            .allMatch(axis -> ranges.get(axis).fits(shape.get(axis)))) {
      throw refuse(ranges + " does not fit in " + shape);
    }
    long[] strides =
        IntStream.range(0, shape.rank())
            .mapToLong(axis -> input.stride(axis) * ranges.get(axis).step)
            .toArray();
    return Layout.of(
        input.type().with(Shape.of(ranges.stream().mapToLong(Range::count).toArray())), strides);
  }

  @Override
  public long offset(Layout input) {
    return IntStream.range(0, ranges.size())
        .filter(axis -> ranges.get(axis).count > 0)
        .mapToLong(axis -> input.stride(axis) * ranges.get(axis).start)
        .sum();
  }
}
