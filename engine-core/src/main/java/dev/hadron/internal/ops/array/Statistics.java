package dev.hadron.internal.ops.array;

import dev.hadron.NDArray;
import dev.hadron.internal.ir.expr.Expr;
import dev.hadron.internal.ir.expr.Fn;
import dev.hadron.internal.ops.Ops;
import dev.hadron.internal.ops.pointwise.Elements;
import dev.hadron.internal.ops.pointwise.Promotion;
import java.util.List;

/** Reductions that are made of others, for definitions. The reduced axes stay, with size 1. */
public final class Statistics {
  private Statistics() {}

  /** Multiplies halves together. Nothing is divided, so every derivative is right at a zero too. */
  public static NDArray product(NDArray x, List<Integer> axes) {
    NDArray factors = Casts.ifNeeded(x, Expr.arithmeticType(x.dtype()));
    for (int axis : axes) {
      while (factors.shape().get(axis) != 1) {
        long length = factors.shape().get(axis);
        List<NDArray> halves =
            Split.evenly(Assembly.pad(factors, axis, 0, length == 0 ? 2 : length % 2, 1), axis, 2);
        factors = halves.get(0).mul(halves.get(1));
      }
    }
    return Casts.ifNeeded(factors, Promotion.ofSum(x.dtype()));
  }

  /** Unlike the typed methods, these reduce nothing if no axis is given. */
  public static NDArray sum(NDArray x, List<Integer> axes) {
    return Ops.apply(new Reduction(Reduction.Kind.SUM, axes, true), x);
  }

  public static NDArray mean(NDArray x, List<Integer> axes) {
    return Ops.apply(new Reduction(Reduction.Kind.MEAN, axes, true), x);
  }

  /** The biased variance. It is taken of centred values, which a large mean cannot swamp. */
  public static NDArray variance(NDArray x, List<Integer> axes) {
    NDArray wide = Casts.widen(x);
    return mean(wide.sub(mean(wide, axes)).square(), axes);
  }

  /** The Euclidean length, whose gradient at zero is zero. */
  public static NDArray norm(NDArray x, List<Integer> axes) {
    return root(sum(Casts.widen(x).square(), axes), Fn.SQRT);
  }

  /** A square or cube root, whose gradient at zero is zero and not infinite. */
  public static NDArray root(NDArray x, Fn root) {
    return Elements.map(
        x, value -> value.eq(0).select(0, value.eq(0).select(1, value).apply(root)));
  }
}
