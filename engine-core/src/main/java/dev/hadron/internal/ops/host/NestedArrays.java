package dev.hadron.internal.ops.host;

import static dev.hadron.internal.ops.Refusals.require;

import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.internal.ir.TensorType;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Copies between nested Java arrays, such as {@code float[][]}, and storage. */
public final class NestedArrays {
  private static final Map<Class<?>, DType> DTYPES =
      Map.of(
          float.class,
          DType.FLOAT32,
          double.class,
          DType.FLOAT64,
          int.class,
          DType.INT32,
          long.class,
          DType.INT64,
          byte.class,
          DType.INT8,
          boolean.class,
          DType.BOOL);

  private NestedArrays() {}

  public static NDArray create(Object[] nested) {
    String user = "NDArray.of";
    var type = new TensorType(dtypeOf(user, nested.getClass()), shapeOf(nested));
    var rows = new ArrayList<Object>();
    collectRows(nested, type.shape(), 0, rows);
    long rowBytes = type.shape().get(-1) * type.dtype().bytes();
    return JavaArrays.create(
        type,
        memory -> {
          for (int row = 0; row < rows.size(); row++) {
            memory.asSlice(row * rowBytes, rowBytes).copyFrom(bytesOf(rows.get(row)));
          }
        });
  }

  /**
   * Returns the elements, converted, in a Java array of this class, with one level for each axis.
   */
  public static <A> A read(NDArray array, Class<A> arrayClass) {
    String user = "toArray";
    DType dtype = dtypeOf(user, arrayClass);
    Shape shape = array.shape();
    require(
        depth(arrayClass) == shape.rank(),
        "%s: %s has %d levels, but the shape is %s",
        user,
        arrayClass.getSimpleName(),
        depth(arrayClass),
        shape);
    require(
        Arrays.stream(shape.toArray()).allMatch(size -> size <= JavaArrays.MAX_LENGTH),
        "%s: %s is too long for a Java array. Read it in slices.",
        user,
        shape);
    Object result =
        Array.newInstance(
            elementClass(arrayClass),
            Arrays.stream(shape.toArray()).mapToInt(Math::toIntExact).toArray());
    var rows = new ArrayList<Object>();
    collectRows(result, shape, 0, rows);
    long rowBytes = shape.get(-1) * dtype.bytes();
    JavaArrays.readBytes(
        user,
        array,
        dtype,
        memory -> {
          for (int row = 0; row < rows.size(); row++) {
            fill(rows.get(row), memory.asSlice(row * rowBytes, rowBytes));
          }
        });
    return arrayClass.cast(result);
  }

  private static Class<?> elementClass(Class<?> type) {
    return type.isArray() ? elementClass(type.getComponentType()) : type;
  }

  private static int depth(Class<?> type) {
    return type.isArray() ? 1 + depth(type.getComponentType()) : 0;
  }

  private static DType dtypeOf(String user, Class<?> arrayClass) {
    DType dtype = DTYPES.get(elementClass(arrayClass));
    if (dtype == null || !arrayClass.isArray()) {
      throw new IllegalArgumentException(
          user
              + ": needs arrays of float, double, int, long, byte or boolean, but has "
              + arrayClass.getSimpleName());
    }
    return dtype;
  }

  /** The first part at each level gives the size. Below an empty level, all sizes are 0. */
  private static Shape shapeOf(Object nested) {
    long[] sizes = new long[depth(nested.getClass())];
    Object level = nested;
    for (int axis = 0; level != null; axis++) {
      sizes[axis] = Array.getLength(level);
      level = level instanceof Object[] parts && parts.length > 0 ? parts[0] : null;
    }
    return Shape.of(sizes);
  }

  private static void collectRows(
      @Nullable Object level, Shape shape, int axis, List<Object> rows) {
    if (level == null || Array.getLength(level) != shape.get(axis)) {
      throw new IllegalArgumentException(
          "NDArray.of: the parts along axis "
              + axis
              + " must all have "
              + shape.get(axis)
              + " elements, like the first, but one "
              + (level == null ? "is null" : "has " + Array.getLength(level)));
    }
    if (level instanceof Object[] parts) {
      for (Object part : parts) {
        collectRows(part, shape, axis + 1, rows);
      }
    } else {
      rows.add(level);
    }
  }

  private static MemorySegment bytesOf(Object row) {
    return switch (row) {
      case float[] values -> MemorySegment.ofArray(values);
      case double[] values -> MemorySegment.ofArray(values);
      case int[] values -> MemorySegment.ofArray(values);
      case long[] values -> MemorySegment.ofArray(values);
      case byte[] values -> MemorySegment.ofArray(values);
      default -> JavaArrays.bytesOf((boolean[]) row);
    };
  }

  private static void fill(Object row, MemorySegment bytes) {
    if (row instanceof boolean[] values) {
      for (int i = 0; i < values.length; i++) {
        values[i] = bytes.get(ValueLayout.JAVA_BYTE, i) != 0;
      }
    } else {
      bytesOf(row).copyFrom(bytes);
    }
  }
}
