package dev.hadron.internal.ops.array;

import static dev.hadron.internal.ops.Refusals.require;

import dev.hadron.NDArray;
import dev.hadron.internal.ir.Shapes;
import dev.hadron.internal.ops.Differentiable;
import dev.hadron.internal.ops.Ops;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Cuts an axis into parts of these lengths. The gradient is one join, where slices would each fill
 * an array.
 */
public record Split(int axis, List<Long> lengths) implements Differentiable {
  private static final int MAX_PARTS = 1 << 20;

  public Split {
    lengths = List.copyOf(lengths);
  }

  public static List<NDArray> into(NDArray x, int axis, List<Long> lengths) {
    return Ops.applyAll(new Split(Shapes.axis("split", x.shape(), axis), lengths), List.of(x));
  }

  /** Returns the parts as slices, which share the array's storage. */
  public static List<NDArray> views(NDArray x, int axis, List<Long> lengths) {
    return new Split(Shapes.axis("split", x.shape(), axis), lengths).define(List.of(x));
  }

  public static List<NDArray> evenly(NDArray x, int axis, long parts) {
    return into(x, axis, equalLengths(x, axis, parts));
  }

  public static List<Long> equalLengths(NDArray x, int axis, long parts) {
    long length = x.shape().get(Shapes.axis("split", x.shape(), axis));
    require(
        parts > 0 && length % parts == 0,
        "split: axis %d of %s does not divide into %d equal parts",
        axis,
        x.shape(),
        parts);
    require(
        parts <= MAX_PARTS,
        "split: makes at most %d parts, but %d were asked for",
        MAX_PARTS,
        parts);
    return Collections.nCopies((int) parts, length / parts);
  }

  /** Returns each position of an axis, without that axis. */
  public static List<NDArray> unstack(NDArray x, int axis) {
    long count = x.shape().get(axis);
    return count == 0
        ? List.of()
        : evenly(x, axis, count).stream().map(part -> part.squeeze(axis)).toList();
  }

  @Override
  public String name() {
    return "split";
  }

  @Override
  public List<NDArray> define(List<NDArray> inputs) {
    NDArray x = inputs.getFirst();
    long size = x.shape().get(axis);
    if (lengths.isEmpty()
        || lengths.stream().anyMatch(length -> length < 0 || length > size)
        || lengths.stream().mapToLong(Long::longValue).sum() != size) {
      throw refuse(
          "the lengths "
              + lengths
              + " must add up to the size of axis "
              + axis
              + " of "
              + x.shape());
    }
    var parts = new ArrayList<NDArray>();
    long start = 0;
    for (long length : lengths) {
      parts.add(x.slice(axis, start, start + length));
      start += length;
    }
    return parts;
  }

  @Override
  public List<@Nullable NDArray> gradient(
      List<NDArray> inputs, List<NDArray> outputs, List<NDArray> outputGradients) {
    return Differentiable.gradients(Assembly.concat(outputGradients, axis));
  }
}
