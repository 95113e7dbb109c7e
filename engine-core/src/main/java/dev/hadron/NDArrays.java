package dev.hadron;

import dev.hadron.internal.ops.Ops;
import dev.hadron.internal.ops.array.AlongAxis;
import dev.hadron.internal.ops.host.ArrayFiles;
import dev.hadron.internal.ops.pointwise.Where;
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
    return Scope.call(
        () -> concat(arrays.stream().map(array -> array.expandDims(axis)).toList(), axis));
  }

  /**
   * Returns {@code a} where the condition is not zero, and {@code b} elsewhere. All three
   * broadcast.
   */
  public static NDArray where(NDArray condition, NDArray a, NDArray b) {
    return Ops.apply(new Where(), condition, a, b);
  }

  /**
   * Loads a {@code .params} file of any MXNet version, in file order. If it has no names, they are
   * "0", "1" and so on.
   *
   * @throws java.io.UncheckedIOException naming the file, if it is missing, damaged or sparse
   */
  public static Map<String, NDArray> load(Path file) {
    return ArrayFiles.load(file);
  }

  /**
   * Saves arrays as a {@code .params} file. If this throws, an earlier file of that name is intact.
   * MXNet reads a file that holds a scalar or an empty array only in its NumPy shape mode.
   *
   * @throws java.io.UncheckedIOException naming the file, if it cannot be written
   */
  public static void save(Path file, Map<String, NDArray> arrays) {
    ArrayFiles.save(file, arrays);
  }
}
