package dev.hadron.internal.jvm.tile;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import dev.hadron.DType;
import dev.hadron.internal.ir.expr.Fn;
import dev.hadron.internal.ir.expr.Scalar;
import dev.hadron.internal.ir.primitive.Reduce;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Holds float32 and every narrower dtype. */
public final class FloatTile implements Tile {
  /** Below this, a loop is quicker than a bulk copy. */
  private static final int BULK = 12;

  private final float[] values;

  /** The bits of float16 elements on their way to or from memory. */
  private short[] halves = new short[0];

  /** Likewise for the dtypes of one byte. */
  private byte[] bytes = new byte[0];

  private @Nullable Sines sines;
  private @Nullable WideFunctions wideFunctions;

  public FloatTile(float[] values) {
    this.values = values;
  }

  public float[] values() {
    return values;
  }

  @Override
  public void read(MemorySegment memory, DType dtype, long offset, long stride, int at, int count) {
    if (stride == 0) {
      Arrays.fill(values, at, at + count, load(memory, dtype, offset));
    } else if (dtype == DType.FLOAT16 && stride == 1 && at == 0) {
      MemorySegment.copy(
          memory, JAVA_SHORT_UNALIGNED, offset * Short.BYTES, halves(count), 0, count);
      FloatLoops.fromHalves(values, halves, count);
    } else if (dtype.bytes() == 1 && stride == 1 && count >= BULK) {
      MemorySegment.copy(memory, JAVA_BYTE, offset, bytes(count), 0, count);
      FloatLoops.fromBytes(dtype, values, at, bytes, count);
    } else if (dtype != DType.FLOAT32) {
      for (int i = 0; i < count; i++) {
        values[at + i] = load(memory, dtype, offset + i * stride);
      }
    } else if (stride == 1 && count >= BULK) {
      MemorySegment.copy(memory, JAVA_FLOAT_UNALIGNED, offset * Float.BYTES, values, at, count);
    } else {
      for (int i = 0; i < count; i++) {
        values[at + i] = memory.get(JAVA_FLOAT_UNALIGNED, (offset + i * stride) * Float.BYTES);
      }
    }
  }

  @Override
  public void write(
      MemorySegment memory, DType dtype, long offset, long stride, int at, int count) {
    if (dtype == DType.FLOAT16 && stride == 1 && at == 0) {
      FloatLoops.toHalves(halves(count), values, count);
      MemorySegment.copy(halves, 0, memory, JAVA_SHORT_UNALIGNED, offset * Short.BYTES, count);
    } else if (dtype.bytes() == 1 && stride == 1 && count >= BULK) {
      FloatLoops.toBytes(bytes(count), values, at, count);
      MemorySegment.copy(bytes, 0, memory, JAVA_BYTE, offset, count);
    } else if (dtype != DType.FLOAT32) {
      for (int i = 0; i < count; i++) {
        storeNarrow(memory, dtype, offset + i * stride, values[at + i]);
      }
    } else if (stride == 1 && count >= BULK) {
      MemorySegment.copy(values, at, memory, JAVA_FLOAT_UNALIGNED, offset * Float.BYTES, count);
    } else {
      for (int i = 0; i < count; i++) {
        memory.set(JAVA_FLOAT_UNALIGNED, (offset + i * stride) * Float.BYTES, values[at + i]);
      }
    }
  }

  private short[] halves(int count) {
    if (halves.length < count) {
      halves = new short[values.length];
    }
    return halves;
  }

  private byte[] bytes(int count) {
    if (bytes.length < count) {
      bytes = new byte[values.length];
    }
    return bytes;
  }

  private static float load(MemorySegment memory, DType dtype, long index) {
    return switch (dtype) {
      case FLOAT16 -> Float.float16ToFloat(memory.getAtIndex(JAVA_SHORT_UNALIGNED, index));
      case BFLOAT16 -> Float.intBitsToFloat(memory.getAtIndex(JAVA_SHORT_UNALIGNED, index) << 16);
      case INT8 -> memory.get(JAVA_BYTE, index);
      case UINT8 -> Byte.toUnsignedInt(memory.get(JAVA_BYTE, index));
      case BOOL -> memory.get(JAVA_BYTE, index) != 0 ? 1 : 0;
      default -> memory.getAtIndex(JAVA_FLOAT_UNALIGNED, index);
    };
  }

  private static void storeNarrow(MemorySegment memory, DType dtype, long index, float value) {
    switch (dtype) {
      case FLOAT16 -> memory.setAtIndex(JAVA_SHORT_UNALIGNED, index, Float.floatToFloat16(value));
      case BFLOAT16 ->
          memory.setAtIndex(
              JAVA_SHORT_UNALIGNED, index, (short) (Narrowing.bfloat16Bits(value) >>> 16));
      default -> memory.set(JAVA_BYTE, index, (byte) (int) value);
    }
  }

  @Override
  public void fill(Scalar value, int count) {
    Arrays.fill(values, 0, count, (float) value.asDouble());
  }

  @Override
  public void convert(Tile source, DType dtype, int count) {
    if (dtype == DType.FLOAT32 && source instanceof FloatTile floats) {
      System.arraycopy(floats.values, 0, values, 0, count);
    } else if (dtype == DType.FLOAT16 && source instanceof FloatTile floats) {
      FloatLoops.toHalves(halves(count), floats.values, count);
      FloatLoops.fromHalves(values, halves, count);
    } else if (dtype == DType.BOOL && source instanceof FloatTile floats) {
      FloatLoops.isNotZero(values, floats.values, count);
    } else if (dtype == DType.FLOAT32 && source instanceof DoubleTile doubles) {
      DoubleLoops.narrow(values, doubles.values(), count);
    } else if (source instanceof LongTile longs) {
      for (int i = 0; i < count; i++) {
        values[i] = Narrowing.to(dtype, longs.getLong(i));
      }
    } else {
      for (int i = 0; i < count; i++) {
        values[i] = Narrowing.to(dtype, source.getDouble(i));
      }
    }
  }

  @Override
  public void compute(Fn fn, Tile a, Tile b, Tile c, int count) {
    float[] x = ((FloatTile) a).values;
    float[] y = ((FloatTile) b).values;
    switch (fn) {
      case SIN -> sines().sin(values, x, count);
      case COS -> sines().cos(values, x, count);
      case POWER -> wideFunctions().power(values, x, y, count);
      case LOG_GAMMA -> wideFunctions().logGamma(values, x, count);
      default -> FloatLoops.compute(fn, values, x, y, ((FloatTile) c).values, count);
    }
  }

  private Sines sines() {
    if (sines == null) {
      sines = new Sines();
    }
    return sines;
  }

  private WideFunctions wideFunctions() {
    if (wideFunctions == null) {
      wideFunctions = new WideFunctions(values.length);
    }
    return wideFunctions;
  }

  @Override
  public void combine(Reduce.Kind kind, Tile other, int count) {
    FloatLoops.combine(kind, values, ((FloatTile) other).values, count);
  }

  @Override
  public void addMultiple(Tile terms, Tile factors, int at, int count) {
    FloatLoops.addMultiple(
        values, ((FloatTile) terms).values, ((FloatTile) factors).values[at], count);
  }

  @Override
  public void fold(Reduce.Kind kind, int count, Tile result, int at) {
    ((FloatTile) result).values[at] = FloatLoops.fold(kind, values, count);
  }

  @Override
  public double getDouble(int position) {
    return values[position];
  }

  @Override
  public long getLong(int position) {
    return (long) values[position];
  }
}
