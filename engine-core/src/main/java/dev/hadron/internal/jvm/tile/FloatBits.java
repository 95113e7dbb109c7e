package dev.hadron.internal.jvm.tile;

/** The fields of a float32, for the steps that take one apart or build one. */
public final class FloatBits {
  public static final int FRACTION_WIDTH = 23;
  public static final int FRACTION = (1 << FRACTION_WIDTH) - 1;
  public static final int ONE = Float.floatToRawIntBits(1);

  /** In a float with this exponent, the fraction's last bit counts 1. */
  public static final int TWO_TO_23 = Float.floatToRawIntBits(1 << FRACTION_WIDTH);

  /** Added to a small whole number, leaves that number plus the exponent's bias in the low bits. */
  public static final float TO_BIASED_EXPONENT = (3 << (FRACTION_WIDTH - 1)) + Float.MAX_EXPONENT;

  /**
   * Subtracted from {@link #TWO_TO_23} with a biased exponent in its low bits, leaves the exponent.
   */
  public static final float FROM_BIASED_EXPONENT = (1 << FRACTION_WIDTH) + Float.MAX_EXPONENT;

  private FloatBits() {}
}
