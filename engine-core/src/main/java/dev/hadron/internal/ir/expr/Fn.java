package dev.hadron.internal.ir.expr;

/**
 * The steps of a pointwise formula. Apart from {@link #CAST}, the operands and the result have one
 * type: float32, float64 or int64.
 */
public enum Fn {
  INPUT,
  CONSTANT,
  /** Rounds floats to nearest; truncates them to integers, which wrap; makes any nonzero true. */
  CAST,
  NEGATE,
  ABS,
  ADD,
  SUBTRACT,
  MULTIPLY,
  POWER,
  /** Comparisons give 1 or 0. */
  EQUAL,
  NOT_EQUAL,
  LESS,
  LESS_OR_EQUAL,
  /** Takes a comparison, the value where it holds, and the value elsewhere. */
  SELECT,

  // Floating point only.
  DIVIDE,
  SQRT,
  EXP,
  LOG,
  LOG1P,
  TANH,
  SIN,
  COS,

  // float32 only, for Polynomials.
  /** Two to a whole power from -126 to 127. */
  POWER_OF_TWO,
  /** The unbiased exponent of a positive, normal number. */
  EXPONENT,
  /** The significand of a normal number, from 1 up to 2. */
  SIGNIFICAND;

  public boolean isComparison() {
    return this == EQUAL || this == NOT_EQUAL || this == LESS || this == LESS_OR_EQUAL;
  }
}
