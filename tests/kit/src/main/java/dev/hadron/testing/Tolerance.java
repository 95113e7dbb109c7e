package dev.hadron.testing;

import dev.hadron.DType;

/**
 * How far an element may be from the expected one: {@code absolute + relative * |expected|}. NaN
 * matches NaN, and an infinity only itself.
 */
public record Tolerance(double relative, double absolute) {
  /** Allows no difference, but for the sign of zero. */
  public static final Tolerance EXACT = new Tolerance(0, 0);

  /** Refuses a part that is negative or not finite. */
  public Tolerance {
    if (!(relative >= 0 && absolute >= 0 && Double.isFinite(relative + absolute))) {
      throw new IllegalArgumentException(
          "a tolerance must be finite and at least 0, but it is " + relative + " and " + absolute);
    }
  }

  /**
   * Returns what the rounding of a few operators needs in this dtype. For integers and bool, that
   * is nothing.
   */
  public static Tolerance of(DType dtype) {
    return switch (dtype) {
      case FLOAT64 -> new Tolerance(1e-9, 1e-11);
      case FLOAT32 -> new Tolerance(1e-4, 1e-5);
      case FLOAT16 -> new Tolerance(1e-2, 1e-3);
      case BFLOAT16 -> new Tolerance(5e-2, 1e-2);
      case INT8, UINT8, INT32, INT64, BOOL -> EXACT;
    };
  }

  double allowance(double expected) {
    return absolute + relative * Math.abs(expected);
  }

  /** Returns the difference in units of the allowance, so that above 1 is a mismatch. */
  double excess(double expected, double actual) {
    if (expected == actual || (Double.isNaN(expected) && Double.isNaN(actual))) {
      return 0;
    }
    return Double.isFinite(expected) && Double.isFinite(actual)
        ? Math.abs(actual - expected) / allowance(expected)
        : Double.POSITIVE_INFINITY;
  }
}
