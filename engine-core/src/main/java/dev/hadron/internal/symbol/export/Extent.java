package dev.hadron.internal.symbol.export;

import dev.hadron.Shape;
import java.util.List;
import java.util.function.LongBinaryOperator;
import java.util.stream.IntStream;

/**
 * One size or position, in each of the traces. The first is that of the trace that is being
 * written.
 */
record Extent(List<Long> values) {
  long value() {
    return values.getFirst();
  }

  boolean isFixed() {
    return values.stream().allMatch(values.getFirst()::equals);
  }

  Extent combine(Extent other, LongBinaryOperator function) {
    return new Extent(
        IntStream.range(0, values.size())
            .mapToObj(i -> function.applyAsLong(values.get(i), other.values.get(i)))
            .toList());
  }

  /** Returns the extent of each axis. */
  static List<Extent> of(List<Shape> shapes) {
    return IntStream.range(0, shapes.getFirst().rank())
        .mapToObj(axis -> new Extent(shapes.stream().map(shape -> shape.get(axis)).toList()))
        .toList();
  }

  static List<Extent> broadcast(List<Extent> a, List<Extent> b) {
    int extra = a.size() - b.size();
    return extra < 0
        ? broadcast(b, a)
        : IntStream.range(0, a.size())
            .mapToObj(
                axis ->
                    axis < extra
                        ? a.get(axis)
                        : a.get(axis).combine(b.get(axis - extra), (x, y) -> x == 1 ? y : x))
            .toList();
  }
}
