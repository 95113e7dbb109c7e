package dev.hadron.internal.jvm.tile;

import dev.hadron.DType;
import dev.hadron.internal.ir.expr.Fn;
import dev.hadron.internal.ir.primitive.Reduce;
import dev.hadron.internal.jvm.simd.Simd;

/**
 * The float32 loops. Each is a small method with one index and no branch, which the JIT vectorizes.
 */
final class FloatLoops {
  private static final int MIN_HALVED = 64;

  private FloatLoops() {}

  static void compute(Fn fn, float[] out, float[] a, float[] b, float[] c, int count) {
    switch (fn) {
      case NEGATE -> negate(out, a, count);
      case ABS -> abs(out, a, count);
      case SQRT -> sqrt(out, a, count);
      case ADD -> add(out, a, b, count);
      case SUBTRACT -> subtract(out, a, b, count);
      case MULTIPLY -> multiply(out, a, b, count);
      case DIVIDE -> divide(out, a, b, count);
      case EQUAL -> equal(out, a, b, count);
      case NOT_EQUAL -> notEqual(out, a, b, count);
      case LESS -> less(out, a, b, count);
      case LESS_OR_EQUAL -> lessOrEqual(out, a, b, count);
      case MULTIPLY_ADD -> Simd.BEST.fuse(out, a, b, c, count);
      case POWER_OF_TWO -> powerOfTwo(out, a, count);
      case EXPONENT -> exponent(out, a, count);
      case SIGNIFICAND -> significand(out, a, count);
      case SELECT -> select(out, a, b, c, count);
      default -> inDoublePrecision(fn, out, a, b, count);
    }
  }

  static void combine(Reduce.Kind kind, float[] out, float[] other, int count) {
    switch (kind) {
      case SUM -> add(out, out, other, count);
      case MAX -> max(out, other, count);
      case MIN -> min(out, other, count);
    }
  }

  /** May overwrite the values. */
  static float fold(Reduce.Kind kind, float[] values, int count) {
    if (kind == Reduce.Kind.SUM) {
      return Simd.BEST.sum(values, count);
    }
    // Whole vectors are compared, half against half, until few are left.
    float[] upper = count < MIN_HALVED ? values : new float[count / 2];
    int left = count;
    for (; left >= MIN_HALVED; left -= left / 2) {
      System.arraycopy(values, left - left / 2, upper, 0, left / 2);
      combine(kind, values, upper, left / 2);
    }
    float extreme = values[0];
    for (int i = 1; i < left; i++) {
      extreme =
          kind == Reduce.Kind.MAX ? Math.max(extreme, values[i]) : Math.min(extreme, values[i]);
    }
    return extreme;
  }

  static void addMultiple(float[] out, float[] terms, float factor, int count) {
    for (int i = 0; i < count; i++) {
      out[i] += terms[i] * factor;
    }
  }

  static void toHalves(short[] out, float[] a, int count) {
    for (int i = 0; i < count; i++) {
      out[i] = Float.floatToFloat16(a[i]);
    }
  }

  static void fromHalves(float[] out, short[] a, int count) {
    for (int i = 0; i < count; i++) {
      out[i] = Float.float16ToFloat(a[i]);
    }
  }

  static void toBytes(byte[] out, float[] a, int at, int count) {
    for (int i = 0; i < count; i++) {
      out[i] = (byte) (int) a[at + i];
    }
  }

  static void fromBytes(DType dtype, float[] out, int at, byte[] a, int count) {
    int mask = dtype == DType.INT8 ? -1 : 0xFF;
    int most = dtype == DType.BOOL ? 1 : 0xFF;
    for (int i = 0; i < count; i++) {
      out[at + i] = Math.min(a[i] & mask, most);
    }
  }

  static void isNotZero(float[] out, float[] a, int count) {
    for (int i = 0; i < count; i++) {
      out[i] = truth(a[i] != 0);
    }
  }

  private static void negate(float[] out, float[] a, int count) {
    for (int i = 0; i < count; i++) {
      out[i] = -a[i];
    }
  }

  private static void abs(float[] out, float[] a, int count) {
    for (int i = 0; i < count; i++) {
      out[i] = Math.abs(a[i]);
    }
  }

  private static void sqrt(float[] out, float[] a, int count) {
    for (int i = 0; i < count; i++) {
      out[i] = (float) Math.sqrt(a[i]);
    }
  }

  private static void add(float[] out, float[] a, float[] b, int count) {
    for (int i = 0; i < count; i++) {
      out[i] = a[i] + b[i];
    }
  }

  private static void subtract(float[] out, float[] a, float[] b, int count) {
    for (int i = 0; i < count; i++) {
      out[i] = a[i] - b[i];
    }
  }

  private static void multiply(float[] out, float[] a, float[] b, int count) {
    for (int i = 0; i < count; i++) {
      out[i] = a[i] * b[i];
    }
  }

  private static void divide(float[] out, float[] a, float[] b, int count) {
    for (int i = 0; i < count; i++) {
      out[i] = a[i] / b[i];
    }
  }

  private static void equal(float[] out, float[] a, float[] b, int count) {
    for (int i = 0; i < count; i++) {
      out[i] = truth(a[i] == b[i]);
    }
  }

  private static void notEqual(float[] out, float[] a, float[] b, int count) {
    for (int i = 0; i < count; i++) {
      out[i] = truth(a[i] != b[i]);
    }
  }

  private static void less(float[] out, float[] a, float[] b, int count) {
    for (int i = 0; i < count; i++) {
      out[i] = truth(a[i] < b[i]);
    }
  }

  private static void lessOrEqual(float[] out, float[] a, float[] b, int count) {
    for (int i = 0; i < count; i++) {
      out[i] = truth(a[i] <= b[i]);
    }
  }

  private static void powerOfTwo(float[] out, float[] a, int count) {
    for (int i = 0; i < count; i++) {
      out[i] =
          Float.intBitsToFloat(
              Float.floatToRawIntBits(a[i] + FloatBits.TO_BIASED_EXPONENT)
                  << FloatBits.FRACTION_WIDTH);
    }
  }

  private static void exponent(float[] out, float[] a, int count) {
    for (int i = 0; i < count; i++) {
      out[i] =
          Float.intBitsToFloat(
                  (Float.floatToRawIntBits(a[i]) >>> FloatBits.FRACTION_WIDTH)
                      | FloatBits.TWO_TO_23)
              - FloatBits.FROM_BIASED_EXPONENT;
    }
  }

  private static void significand(float[] out, float[] a, int count) {
    for (int i = 0; i < count; i++) {
      out[i] =
          Float.intBitsToFloat(
              (Float.floatToRawIntBits(a[i]) & FloatBits.FRACTION) | FloatBits.ONE);
    }
  }

  private static void max(float[] out, float[] a, int count) {
    for (int i = 0; i < count; i++) {
      out[i] = Math.max(out[i], a[i]);
    }
  }

  private static void min(float[] out, float[] a, int count) {
    for (int i = 0; i < count; i++) {
      out[i] = Math.min(out[i], a[i]);
    }
  }

  /** The condition is 0 or 1, so one of its exponent bits can be spread into a mask. */
  private static void select(float[] out, float[] condition, float[] a, float[] b, int count) {
    for (int i = 0; i < count; i++) {
      int mask = (Float.floatToRawIntBits(condition[i]) << 2) >> 31;
      out[i] =
          Float.intBitsToFloat(
              (Float.floatToRawIntBits(a[i]) & mask) | (Float.floatToRawIntBits(b[i]) & ~mask));
    }
  }

  private static void inDoublePrecision(Fn fn, float[] out, float[] a, float[] b, int count) {
    for (int i = 0; i < count; i++) {
      out[i] = (float) DoubleTile.apply(fn, a[i], b[i], 0);
    }
  }

  /** Chooses between integers, which needs no branch, where choosing between floats would. */
  private static float truth(boolean holds) {
    return Float.intBitsToFloat(holds ? FloatBits.ONE : 0);
  }
}
