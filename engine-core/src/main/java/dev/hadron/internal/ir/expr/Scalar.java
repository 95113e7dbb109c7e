package dev.hadron.internal.ir.expr;

import dev.hadron.DType;

/**
 * One number of an arithmetic type.
 *
 * @param bits the integer itself, or for both floating types the bits of a {@code double}
 */
public record Scalar(DType dtype, long bits) {
  /** Converts a number to the type in which arithmetic on {@code dtype} is done. */
  public static Scalar of(double value, DType dtype) {
    DType arithmetic = Expr.arithmeticType(dtype);
    return new Scalar(
        arithmetic, arithmetic.isFloating() ? Double.doubleToLongBits(value) : (long) value);
  }

  /** Converts a number to the type in which arithmetic on {@code dtype} is done. */
  public static Scalar of(long value, DType dtype) {
    return dtype.isFloating() ? of((double) value, dtype) : new Scalar(DType.INT64, value);
  }

  public double asDouble() {
    return dtype.isFloating() ? Double.longBitsToDouble(bits) : (double) bits;
  }
}
