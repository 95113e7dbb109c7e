package dev.hadron.internal.ops.array;

import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.internal.ir.expr.Expr;
import dev.hadron.internal.ops.pointwise.Promotion;

/** Conversions for definitions, which copy nothing when the dtype is already right. */
public final class Casts {
  private Casts() {}

  public static NDArray ifNeeded(NDArray x, DType dtype) {
    return x.dtype() == dtype ? x : x.asType(dtype);
  }

  /** Converts to float32, unless it is float64, for a computation of several steps. */
  public static NDArray widen(NDArray x) {
    return ifNeeded(x, Expr.arithmeticType(Promotion.floating(x.dtype())));
  }
}
