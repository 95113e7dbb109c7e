package dev.hadron.internal.ops.array;

import static dev.hadron.internal.ops.Refusals.require;

import dev.hadron.NDArray;
import dev.hadron.internal.ir.Shapes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.OptionalInt;

/** Cuts an axis into views. */
public final class Split {
  private static final int MAX_PARTS = 1 << 20;

  private Split() {}

  public static List<NDArray> into(NDArray x, int axis, List<Long> lengths) {
    long size = x.shape().get(Shapes.axis("split", x.shape(), axis));
    require(
        !lengths.isEmpty()
            && lengths.stream().allMatch(length -> length >= 0 && length <= size)
            && lengths.stream().mapToLong(Long::longValue).sum() == size,
        "split: the lengths %s must add up to the size of axis %d of %s",
        lengths,
        axis,
        x.shape());
    var parts = new ArrayList<NDArray>();
    long start = 0;
    for (long length : lengths) {
      parts.add(x.slice(axis, start, start + length));
      start += length;
    }
    return List.copyOf(parts);
  }

  public static List<NDArray> evenly(NDArray x, int axis, long parts) {
    long length = x.shape().get(Shapes.axis("split", x.shape(), axis));
    require(
        parts > 0 && length % parts == 0,
        "split: axis %d of %s does not divide into %d equal parts",
        axis,
        x.shape(),
        parts);
    return into(x, axis, Collections.nCopies(count(parts).orElseThrow(), length / parts));
  }

  /** Checks a number of parts. */
  public static OptionalInt count(long parts) {
    require(
        parts > 0 && parts <= MAX_PARTS,
        "split: makes from 1 to %d parts, but %d were asked for",
        MAX_PARTS,
        parts);
    return OptionalInt.of((int) parts);
  }

  /** In a definition, returns each position of an axis, without that axis. */
  public static List<NDArray> unstack(NDArray x, int axis) {
    long count = x.shape().get(axis);
    return count == 0
        ? List.of()
        : evenly(x, axis, count).stream().map(part -> part.squeeze(axis)).toList();
  }
}
