package dev.hadron.internal.ops.array;

import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.internal.ir.Op;
import dev.hadron.internal.ir.expr.Expr;
import dev.hadron.internal.ops.Ops;
import dev.hadron.internal.ops.pointwise.Promotion;
import java.util.List;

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

  public static boolean isHalf(NDArray x) {
    return x.dtype() == DType.FLOAT16 || x.dtype() == DType.BFLOAT16;
  }

  /**
   * Runs an operator on half-precision inputs in float32, where it may have a fast path, and rounds
   * once.
   */
  public static List<NDArray> inFloat32(Op op, List<NDArray> inputs) {
    return Ops.applyAll(op, inputs.stream().map(Casts::widen).toList()).stream()
        .map(output -> output.asType(inputs.getFirst().dtype()))
        .toList();
  }
}
