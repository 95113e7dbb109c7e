package dev.hadron.internal.ops.array;

import dev.hadron.NDArray;
import dev.hadron.internal.ir.Shapes;
import dev.hadron.internal.ops.Routine;
import java.util.Arrays;
import java.util.List;

/** The typed methods that rearrange an array in several steps, each as one operator. */
public final class Rearranging {
  private Rearranging() {}

  public static NDArray tile(NDArray x, long... counts) {
    List<Long> each = Arrays.stream(counts).boxed().toList();
    return Routine.apply("tile", each, x, data -> Assembly.tile(data, each));
  }

  public static NDArray repeat(NDArray x, long count, int axis) {
    return Routine.apply(
        "repeat", List.of(count, axis), x, data -> Assembly.repeat(data, count, axis));
  }

  public static NDArray roll(NDArray x, long shift, int axis) {
    long size = x.shape().get(Shapes.axis("roll", x.shape(), axis));
    long cut = size - Math.floorMod(shift, Math.max(1, size));
    return Routine.apply(
        "roll",
        List.of(cut, axis),
        x,
        data ->
            Assembly.concat(List.of(data.slice(axis, cut, size), data.slice(axis, 0, cut)), axis));
  }

  public static NDArray pad(NDArray x, int axis, long before, long after, double value) {
    return Routine.apply(
        "pad",
        List.of(axis, before, after, value),
        x,
        data -> Assembly.pad(data, axis, before, after, value));
  }

  public static NDArray padWithEdge(NDArray x, int axis, long before, long after) {
    return Routine.apply(
        "padWithEdge",
        List.of(axis, before, after),
        x,
        data -> Assembly.padWithEdge(data, axis, before, after));
  }

  public static NDArray padWithReflection(NDArray x, int axis, long before, long after) {
    return Routine.apply(
        "padWithReflection",
        List.of(axis, before, after),
        x,
        data -> Assembly.padWithReflection(data, axis, before, after));
  }

  public static NDArray argTopK(NDArray x, long k, int axis) {
    return Routine.apply(
        "argTopK", List.of(k, axis), x, data -> Ordering.first(data, k, axis, false));
  }

  public static NDArray topK(NDArray x, long k, int axis) {
    return Routine.apply(
        "topK",
        List.of(k, axis),
        x,
        data -> data.takeAlongAxis(Ordering.first(data, k, axis, false), axis));
  }
}
