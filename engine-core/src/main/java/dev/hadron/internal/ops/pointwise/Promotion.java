package dev.hadron.internal.ops.pointwise;

import dev.hadron.DType;

/** The dtype in which two operands meet. */
public final class Promotion {
  private Promotion() {}

  /**
   * The smallest type that holds both; but any floating type takes any integer, so it never widens
   * a model.
   */
  public static DType of(DType a, DType b) {
    if (a == b || b == DType.BOOL) {
      return a;
    }
    if (a == DType.BOOL) {
      return b;
    }
    if (a.isFloating() != b.isFloating()) {
      return a.isFloating() ? a : b;
    }
    if (a.bytes() != b.bytes()) {
      return a.bytes() > b.bytes() ? a : b;
    }
    return a.isFloating() ? DType.FLOAT32 : DType.INT32;
  }

  public static DType floating(DType dtype) {
    return dtype.isFloating() ? dtype : DType.FLOAT32;
  }

  /** The dtype in which elements are counted up. */
  public static DType ofSum(DType dtype) {
    return dtype.isFloating() ? dtype : DType.INT64;
  }

  public static boolean holds(DType dtype, long value) {
    return switch (dtype) {
      case INT8 -> value == (byte) value;
      case UINT8 -> value >= 0 && value <= 0xFF;
      case INT32 -> value == (int) value;
      default -> true;
    };
  }
}
