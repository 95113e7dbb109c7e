package dev.hadron.ops;

import dev.hadron.NDArray;
import dev.hadron.internal.ops.pointwise.Formula;

/**
 * Pointwise functions that are too rare to be methods of {@link NDArray}. Integers give float32.
 */
public final class Maths {
  private Maths() {}

  /** Returns the tangent. */
  public static NDArray tan(NDArray x) {
    return Formula.TAN.of(x);
  }

  /** Returns the inverse sine. */
  public static NDArray asin(NDArray x) {
    return Formula.ASIN.of(x);
  }

  /** Returns the inverse cosine. */
  public static NDArray acos(NDArray x) {
    return Formula.ACOS.of(x);
  }

  /** Returns the inverse tangent. */
  public static NDArray atan(NDArray x) {
    return Formula.ATAN.of(x);
  }

  /** Returns the hyperbolic sine. */
  public static NDArray sinh(NDArray x) {
    return Formula.SINH.of(x);
  }

  /** Returns the hyperbolic cosine. */
  public static NDArray cosh(NDArray x) {
    return Formula.COSH.of(x);
  }

  /** Returns the inverse hyperbolic sine. */
  public static NDArray asinh(NDArray x) {
    return Formula.ASINH.of(x);
  }

  /** Returns the inverse hyperbolic cosine. */
  public static NDArray acosh(NDArray x) {
    return Formula.ACOSH.of(x);
  }

  /** Returns the inverse hyperbolic tangent. */
  public static NDArray atanh(NDArray x) {
    return Formula.ATANH.of(x);
  }

  /** Returns the cube root. */
  public static NDArray cbrt(NDArray x) {
    return Formula.CBRT.of(x);
  }

  /** Returns the logarithm to base 2. */
  public static NDArray log2(NDArray x) {
    return Formula.LOG2.of(x);
  }

  /** Returns the logarithm to base 10. */
  public static NDArray log10(NDArray x) {
    return Formula.LOG10.of(x);
  }

  /** Returns the error function. */
  public static NDArray erf(NDArray x) {
    return Formula.ERF.of(x);
  }

  /** Returns the inverse of the error function. */
  public static NDArray inverseErf(NDArray x) {
    return Formula.INVERSE_ERF.of(x);
  }

  /** Returns the gamma function. */
  public static NDArray gamma(NDArray x) {
    return Formula.GAMMA.of(x);
  }

  /** Returns the logarithm of the gamma function's magnitude. */
  public static NDArray logGamma(NDArray x) {
    return Formula.LOG_GAMMA.of(x);
  }

  /** Returns the root of {@code a^2 + b^2}, without overflow on the way. The operands broadcast. */
  public static NDArray hypot(NDArray a, NDArray b) {
    return Formula.HYPOT.of(a, b);
  }
}
