package dev.hadron;

import java.util.Locale;

/** The type of an array's elements. */
public enum DType {
  /** IEEE 754 single precision, the default. */
  FLOAT32(4),
  /** IEEE 754 double precision. */
  FLOAT64(8),
  /** IEEE 754 half precision. Arithmetic is done in float32, and each result is rounded. */
  FLOAT16(2),
  /** The upper half of a float32. Arithmetic is done in float32, and each result is rounded. */
  BFLOAT16(2),
  /** Integers from -128 to 127. */
  INT8(1),
  /** Integers from 0 to 255. */
  UINT8(1),
  /** Signed 32-bit integers. */
  INT32(4),
  /** Signed 64-bit integers. */
  INT64(8),
  /** Truth values, which count as 0 and 1. */
  BOOL(1);

  private final int bytes;

  DType(int bytes) {
    this.bytes = bytes;
  }

  /** Returns the size of one element in bytes. */
  public int bytes() {
    return bytes;
  }

  /** Returns whether this is one of the four floating-point types. */
  public boolean isFloating() {
    return this == FLOAT32 || this == FLOAT64 || this == FLOAT16 || this == BFLOAT16;
  }

  /** Returns NumPy's name for this type, such as {@code float32}. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
