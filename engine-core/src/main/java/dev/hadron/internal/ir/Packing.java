package dev.hadron.internal.ir;

import dev.hadron.Shape;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;

/**
 * An order of a weight's elements that strides cannot describe. Each axis is padded with zeros and
 * cut into parts, and the parts of all axes are nested. Since this is plain data, any device can
 * pack and unpack what one back end asked for.
 *
 * @param shape of the weight, in which a convolution's groups have an axis of their own
 * @param parts outermost first. Those of size 1 are dropped, so that equal orders are equal.
 */
public record Packing(Shape shape, List<Part> parts) {
  /** One digit of the index along an axis. */
  public record Part(int axis, long size) {}

  public Packing {
    var merged = new ArrayList<Part>();
    for (Part part : parts) {
      if (!merged.isEmpty() && merged.getLast().axis == part.axis) {
        merged.add(new Part(part.axis, merged.removeLast().size * part.size));
      } else if (part.size != 1) {
        merged.add(part);
      }
    }
    parts = List.copyOf(merged);
  }

  /** Whole axes, nested in this order. */
  public static Packing ordered(Shape shape, List<Integer> order) {
    return new Packing(shape, order.stream().map(axis -> new Part(axis, shape.get(axis))).toList());
  }

  /** The row-major order. */
  public static Packing plain(Shape shape) {
    return ordered(shape, Shapes.range(0, shape.rank()));
  }

  public boolean isPlain() {
    return equals(plain(shape));
  }

  /** The shape with its padding. */
  public Shape padded() {
    long[] sizes = new long[shape.rank()];
    Arrays.fill(sizes, 1);
    parts.forEach(part -> sizes[part.axis] *= part.size);
    return Shape.of(sizes);
  }

  /** The sizes of the parts, as they are stored. */
  public Shape stored() {
    return Shape.of(parts.stream().mapToLong(Part::size).toArray());
  }

  /** The positions of the parts, in the order that the row-major weight has them. */
  public List<Integer> logicalOrder() {
    return Shapes.range(0, parts.size()).stream()
        .sorted(Comparator.comparingInt(position -> parts.get(position).axis))
        .toList();
  }
}
