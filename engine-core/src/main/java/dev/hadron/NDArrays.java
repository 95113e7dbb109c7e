package dev.hadron;

import dev.hadron.internal.ops.Ops;
import dev.hadron.internal.ops.Routine;
import dev.hadron.internal.ops.array.AlongAxis;
import dev.hadron.internal.ops.array.Assembly;
import dev.hadron.internal.ops.array.Einsum;
import dev.hadron.internal.ops.host.ArrayFiles;
import dev.hadron.internal.ops.pointwise.Promotion;
import dev.hadron.internal.ops.pointwise.Where;
import dev.hadron.internal.ops.symbolic.Deferral;
import dev.hadron.internal.ops.symbolic.Placeholder;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Operations on several arrays, and files of them. */
public final class NDArrays {
  private NDArrays() {}

  /** Joins arrays along an axis that they have. */
  public static NDArray concat(List<NDArray> arrays, int axis) {
    return AlongAxis.Kind.CONCAT.of(axis, List.copyOf(arrays));
  }

  /** Joins arrays of one shape along a new axis. */
  public static NDArray stack(List<NDArray> arrays, int axis) {
    if (Placeholder.isAmong(arrays)) {
      return Deferral.lift("stack", arrays, x -> stack(x, axis));
    }
    List<Shape> shapes = arrays.stream().map(NDArray::shape).distinct().toList();
    if (shapes.size() != 1
        || axis < -shapes.getFirst().rank() - 1
        || axis > shapes.getFirst().rank()) {
      throw new IllegalArgumentException(
          "stack: needs arrays of one shape and a place for the new axis, but has shapes "
              + shapes
              + " and axis "
              + axis);
    }
    return Scope.call(() -> Assembly.stack(arrays, axis));
  }

  /**
   * Returns {@code a} where the condition is not zero, and {@code b} elsewhere. All three
   * broadcast.
   */
  public static NDArray where(NDArray condition, NDArray a, NDArray b) {
    return Ops.apply(new Where(), condition, a, b);
  }

  /**
   * Returns {@code a} where the condition is not zero, and a number elsewhere. A whole number must
   * fit in the dtype of {@code a}; with any other, integers give float32.
   */
  public static NDArray where(NDArray condition, NDArray a, double b) {
    if (Placeholder.isAmong(List.of(condition, a))) {
      return Deferral.lift("where", List.of(condition, a), x -> where(x.get(0), x.get(1), b));
    }
    try (NDArray otherwise =
        NDArray.scalar(b, b % 1 == 0 ? a.dtype() : Promotion.floating(a.dtype()))) {
      return where(condition, a, otherwise);
    }
  }

  /**
   * Returns a sum of products in Einstein's notation, as NumPy's {@code einsum} does: {@code
   * "bij,bjk->bik"} multiplies batches of matrices. Without an arrow, the result has the letters
   * that appear once, in alphabetical order. {@code ...} stands for axes that broadcast.
   */
  public static NDArray einsum(String equation, NDArray... operands) {
    return Routine.apply(
        "einsum", List.of(equation), List.of(operands), in -> Einsum.of(equation, in));
  }

  /**
   * Loads MXNet's {@code .params} of any version, NumPy's {@code .npy} or {@code .npz}, or
   * safetensors, in file order. Arrays without names are "0", "1" and so on.
   *
   * @throws java.io.UncheckedIOException naming the file, if it is missing or damaged, or holds
   *     what has no dtype here
   */
  public static Map<String, NDArray> load(Path file) {
    return ArrayFiles.load(file);
  }

  /**
   * Saves arrays as {@code .npy}, {@code .npz} or {@code .safetensors}, by the file's extension,
   * and otherwise as MXNet's {@code .params}. If this throws, an earlier file of that name is
   * intact.
   *
   * @throws java.io.UncheckedIOException naming the file, if it cannot be written or its format
   *     cannot hold the arrays
   */
  public static void save(Path file, Map<String, NDArray> arrays) {
    ArrayFiles.save(file, arrays);
  }
}
