package dev.hadron.internal.ops.pointwise;

import dev.hadron.NDArray;
import dev.hadron.internal.ir.expr.Expr;
import dev.hadron.internal.ir.expr.Fn;

/** Activations that have settings, and others that are not one {@link Formula}. For definitions. */
public final class Activations {
  // From Klambauer et al., "Self-normalizing neural networks" (2017).
  private static final double SELU_ALPHA = 1.6732632423543772;
  private static final double SELU_SCALE = 1.0507009873554805;

  private Activations() {}

  /** At zero, the gradient is the slope. */
  public static NDArray leakyRelu(NDArray x, NDArray slope) {
    return Elements.map(x, slope, (value, s) -> value.gt(0).select(value, value.mul(s)));
  }

  public static NDArray leakyRelu(NDArray x, double slope) {
    return Elements.map(x, value -> value.gt(0).select(value, value.mul(slope)));
  }

  public static NDArray elu(NDArray x, double alpha) {
    return Elements.map(x, value -> elu(value, alpha));
  }

  public static NDArray selu(NDArray x) {
    return Elements.map(x, value -> elu(value, SELU_ALPHA).mul(SELU_SCALE));
  }

  /** The branch not taken gets a harmless operand, since its overflow would spoil the gradient. */
  private static Expr elu(Expr x, double alpha) {
    return x.gt(0).select(x, x.gt(0).select(0, x).apply(Fn.EXPM1).mul(alpha));
  }
}
