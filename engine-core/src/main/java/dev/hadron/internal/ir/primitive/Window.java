package dev.hadron.internal.ir.primitive;

import dev.hadron.Shape;
import java.util.List;

/** A window that slides over some axes: its size, step and the spacing of its taps, for each. */
public record Window(List<Integer> size, List<Integer> stride, List<Integer> dilation) {
  public Window {
    size = List.copyOf(size);
    stride = List.copyOf(stride);
    dilation = List.copyOf(dilation);
    for (List<Integer> each : List.of(size, stride, dilation)) {
      if (each.size() != size.size() || each.stream().anyMatch(value -> value < 1)) {
        throw new IllegalArgumentException(
            "a window needs one positive size, stride and dilation per axis, but has "
                + size
                + ", "
                + stride
                + " and "
                + dilation);
      }
    }
  }

  public int rank() {
    return size.size();
  }

  public Shape shape() {
    return Shape.of(size.stream().mapToLong(Integer::longValue).toArray());
  }

  /** The distance from its first tap to its last, both included. */
  public long extent(int axis) {
    return (size.get(axis) - 1L) * dilation.get(axis) + 1;
  }

  /** How many times it fits along an axis of this length. */
  public long positions(int axis, long length) {
    return Math.floorDiv(length - extent(axis), stride.get(axis)) + 1;
  }
}
