package dev.hadron.internal.jvm.tile;

import dev.hadron.DType;

/**
 * Conversion to float32 and the dtypes narrower than it. Each result is exact as a {@code float}.
 */
final class Narrowing {
  private Narrowing() {}

  static float to(DType dtype, double value) {
    return switch (dtype) {
      case FLOAT16 -> Float.float16ToFloat(Float.floatToFloat16(roundToOdd(value)));
      case BFLOAT16 -> Float.intBitsToFloat(bfloat16Bits(roundToOdd(value)));
      case INT8, UINT8 -> to(dtype, (long) value);
      case BOOL -> value != 0 ? 1 : 0;
      default -> (float) value;
    };
  }

  static float to(DType dtype, long value) {
    return switch (dtype) {
      case INT8 -> (byte) value;
      case UINT8 -> (int) value & 0xFF;
      case FLOAT32 -> (float) value;
      default -> to(dtype, (double) value);
    };
  }

  /** Rounds to nearest, ties to even, and returns the bits as those of a float32. */
  static int bfloat16Bits(float value) {
    int bits = Float.floatToIntBits(value);
    return (bits + 0x7FFF + ((bits >>> 16) & 1)) & 0xFFFF0000;
  }

  /**
   * Keeps the fact that bits were lost, so that a second rounding cannot mistake this for a tie.
   */
  private static float roundToOdd(double value) {
    float nearest = (float) value;
    if (nearest == value
        || !Float.isFinite(nearest)
        || (Float.floatToRawIntBits(nearest) & 1) == 1) {
      return nearest;
    }
    return Math.nextAfter(nearest, value);
  }
}
