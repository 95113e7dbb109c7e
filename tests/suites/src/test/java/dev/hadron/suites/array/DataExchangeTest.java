package dev.hadron.suites.array;

import static dev.hadron.suites.support.Checks.assertRefused;
import static dev.hadron.suites.support.Checks.assertShape;
import static dev.hadron.suites.support.Checks.assertValues;
import static dev.hadron.testing.ArrayAssertions.assertClose;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.suites.support.RandomArrays;
import dev.hadron.testing.Scoped;
import dev.hadron.testing.Tolerance;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.util.random.RandomGenerator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Nested Java arrays, buffers and segments. */
@Scoped
class DataExchangeTest {
  @Test
  void nestedArraysComeAndGoInAnyElementType() {
    NDArray x = NDArray.of(new int[][][] {{{1, 0, 3}}, {{4, 5, -6}}});
    assertEquals(DType.INT32, x.dtype());
    assertShape(x, 2, 1, 3);
    assertArrayEquals(
        new double[][] {{1, 4}, {0, 5}, {3, -6}},
        x.squeeze(1).transpose().toArray(double[][].class));
    assertArrayEquals(new boolean[] {true, false, true}, x.get(0, 0).toArray(boolean[].class));
    assertArrayEquals(
        new byte[] {(byte) 200}, NDArray.full(Shape.of(1), 200, DType.UINT8).toArray(byte[].class));
    assertClose(x, NDArray.of(x.toArray(int[][][].class)));
    assertShape(NDArray.of(new float[2][0][7]), 2, 0, 0);
    assertEquals(2, NDArray.ones(2, 0).toArray(long[][].class).length);
  }

  @Test
  void nestedArraysMustBeRectangularNumbers() {
    var refused = IllegalArgumentException.class;
    assertRefused(
        refused, () -> NDArray.of(new float[][] {{1, 2}, {3}}), "axis 1", "2 elements", "has 1");
    assertRefused(refused, () -> NDArray.of(new float[][] {{1}, null}), "is null");
    assertRefused(refused, () -> NDArray.of(new String[] {"1"}), "String[]");
    assertRefused(refused, () -> NDArray.ones(2).toArray(float[][].class), "2 levels", "(2)");
  }

  @Test
  void buffersAreReadFromTheirPositionInTheirOwnOrder() {
    FloatBuffer floats =
        ByteBuffer.allocateDirect(20)
            .order(ByteOrder.BIG_ENDIAN)
            .asFloatBuffer()
            .put(new float[] {0, 1, 2, 3, 4})
            .position(1);
    assertClose(
        NDArray.of(new float[][] {{1, 2}, {3, 4}}), NDArray.of(floats.asReadOnlyBuffer(), 2, 2));
    ByteBuffer bytes = ByteBuffer.wrap(new byte[] {9, 0x3c, 0, (byte) 0xc0, 0}).position(1);
    assertValues(NDArray.of(bytes, DType.FLOAT16), 1, -2);
    assertValues(NDArray.of(bytes, DType.UINT8), 0x3c, 0, 0xc0, 0);
    assertEquals(1, bytes.position());
    assertRefused(
        IllegalArgumentException.class, () -> NDArray.of(bytes, DType.INT64), "4 bytes", "int64");
    assertRefused(
        IllegalArgumentException.class, () -> NDArray.of(ShortBuffer.allocate(1)), "16-bit");
  }

  @Test
  void aBufferIsFilledFromItsPositionAndAdvances() {
    NDArray x = NDArray.of(new float[][] {{1, 2}, {3, 4}}).transpose();
    LongBuffer longs = LongBuffer.allocate(6).put(9);
    x.copyTo(longs);
    assertArrayEquals(new long[] {9, 1, 3, 2, 4, 0}, longs.array());
    assertRefused(
        IllegalArgumentException.class, () -> x.copyTo(longs), "4 elements", "room for 1");
    ByteBuffer bytes = ByteBuffer.allocate(16);
    assertRefused(
        IllegalArgumentException.class, () -> x.copyTo(bytes.asReadOnlyBuffer()), "read-only");
    x.copyTo(bytes);
    assertEquals(3, bytes.flip().getFloat(4));
  }

  @ParameterizedTest
  @EnumSource
  void everyDtypeSurvivesASegmentThatIsThenClosed(DType dtype, RandomGenerator random) {
    NDArray x = RandomArrays.wholeNumbers(random, Shape.of(3, 600), dtype);
    MemorySegment unaligned;
    NDArray back;
    try (var arena = Arena.ofConfined()) {
      unaligned = arena.allocate(1 + x.shape().size() * dtype.bytes()).asSlice(1);
      x.copyTo(unaligned);
      back = NDArray.of(unaligned, dtype, 3, 600);
    }
    assertClose(x, back, Tolerance.EXACT);
    assertThrows(IllegalStateException.class, () -> NDArray.of(unaligned, dtype));
    assertThrows(IllegalStateException.class, () -> x.copyTo(unaligned));
  }
}
