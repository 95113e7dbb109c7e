package dev.hadron.internal.ops.host;

import static dev.hadron.internal.ops.Refusals.require;

import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.internal.ir.TensorType;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;

/** Copies between storage and users' buffers and segments, whose elements are row-major. */
public final class RawMemory {
  /** Bytes, and the order within each element. */
  private record Elements(MemorySegment bytes, DType dtype, ByteOrder order) {
    /**
     * The part from the buffer's position to its limit. Only a byte buffer can stand for any dtype.
     */
    static Elements of(String user, Buffer buffer, DType ofBytes) {
      MemorySegment bytes = MemorySegment.ofBuffer(buffer);
      return switch (buffer) {
        case ByteBuffer raw -> new Elements(bytes, ofBytes, raw.order());
        case FloatBuffer floats -> new Elements(bytes, DType.FLOAT32, floats.order());
        case DoubleBuffer doubles -> new Elements(bytes, DType.FLOAT64, doubles.order());
        case IntBuffer ints -> new Elements(bytes, DType.INT32, ints.order());
        case LongBuffer longs -> new Elements(bytes, DType.INT64, longs.order());
        default ->
            throw new IllegalArgumentException(
                user
                    + ": needs a buffer of floats, doubles, ints, longs or bytes. For 16-bit"
                    + " elements, pass the bytes.");
      };
    }

    ValueLayout layout(ByteOrder wanted) {
      ValueLayout word =
          switch (dtype.bytes()) {
            case 1 -> ValueLayout.JAVA_BYTE;
            case 2 -> ValueLayout.JAVA_SHORT_UNALIGNED;
            case 4 -> ValueLayout.JAVA_INT_UNALIGNED;
            default -> ValueLayout.JAVA_LONG_UNALIGNED;
          };
      return word.withOrder(wanted);
    }
  }

  private static final String CREATOR = "NDArray.of";
  private static final String READER = "copyTo";

  private RawMemory() {}

  public static NDArray create(Buffer values, DType ofBytes, long[] sizes) {
    return create(Elements.of(CREATOR, values, ofBytes), sizes);
  }

  public static NDArray create(MemorySegment values, DType dtype, long[] sizes) {
    return create(new Elements(values, dtype, ByteOrder.nativeOrder()), sizes);
  }

  private static NDArray create(Elements source, long[] sizes) {
    long bytes = source.bytes.byteSize();
    require(
        bytes % source.dtype.bytes() == 0,
        "%s: %d bytes are not a whole number of %s elements",
        CREATOR,
        bytes,
        source.dtype);
    long count = bytes / source.dtype.bytes();
    return JavaArrays.create(
        new TensorType(source.dtype, JavaArrays.shapeFor(count, sizes)),
        memory ->
            MemorySegment.copy(
                source.bytes,
                source.layout(source.order),
                0,
                memory,
                source.layout(ByteOrder.nativeOrder()),
                0,
                count));
  }

  /** Writes at the buffer's position, and moves that past what was written. */
  public static void copy(NDArray array, Buffer target) {
    Elements elements = Elements.of(READER, target, array.dtype());
    copy(array, elements);
    target.position(
        target.position()
            + Math.toIntExact(
                array.shape().size() * (target instanceof ByteBuffer ? array.dtype().bytes() : 1)));
  }

  public static void copy(NDArray array, MemorySegment target) {
    copy(array, new Elements(target, array.dtype(), ByteOrder.nativeOrder()));
  }

  private static void copy(NDArray array, Elements target) {
    long count = array.shape().size();
    long room = target.bytes.byteSize() / target.dtype.bytes();
    require(!target.bytes.isReadOnly(), "%s: the target is read-only", READER);
    require(
        count <= room,
        "%s: %s has %d elements, but the target has room for %d",
        READER,
        array.shape(),
        count,
        room);
    JavaArrays.readBytes(
        READER,
        array,
        target.dtype,
        memory ->
            MemorySegment.copy(
                memory,
                target.layout(ByteOrder.nativeOrder()),
                0,
                target.bytes,
                target.layout(target.order),
                0,
                count));
  }
}
