package dev.hadron.internal.ops.array;

import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.internal.ir.Shapes;
import dev.hadron.internal.ir.expr.Fn;
import dev.hadron.internal.ir.primitive.ArgReduce;
import dev.hadron.internal.ir.primitive.Reduce;
import dev.hadron.internal.ops.CompositeOp;
import dev.hadron.internal.ops.Ops;
import dev.hadron.internal.ops.pointwise.Promotion;
import dev.hadron.internal.ops.symbolic.Deferral;
import java.util.List;
import java.util.Locale;

/** NumPy's reductions over some axes. */
public record Reduction(Kind kind, List<Integer> axes, boolean keepsAxes) implements CompositeOp {
  /** What is computed. */
  public enum Kind {
    SUM,
    MEAN,
    MAX,
    MIN,
    ARGMAX,
    ARGMIN,
    PROD,
    VAR,
    STD,
    NORM,
    ANY,
    ALL;

    /** Reduces these axes, or all if none is given. */
    public NDArray of(NDArray x, boolean keepsAxes, int... axes) {
      int[] given = axes.clone();
      return Deferral.lift(
          label(),
          x,
          data ->
              Ops.apply(
                  new Reduction(this, Shapes.axesOrAll(label(), data.shape(), given), keepsAxes),
                  data));
    }

    String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  @Override
  public String name() {
    return kind.label();
  }

  @Override
  public List<NDArray> define(List<NDArray> inputs) {
    NDArray x = inputs.getFirst();
    NDArray reduced =
        switch (kind) {
          case SUM -> sum(Casts.ifNeeded(x, Promotion.ofSum(x.dtype())));
          case MEAN -> mean(x);
          case PROD -> Statistics.product(x, axes);
          case VAR -> Casts.ifNeeded(Statistics.variance(x, axes), Promotion.floating(x.dtype()));
          case STD ->
              Casts.ifNeeded(
                  Statistics.root(Statistics.variance(x, axes), Fn.SQRT),
                  Promotion.floating(x.dtype()));
          case NORM -> Casts.ifNeeded(Statistics.norm(x, axes), Promotion.floating(x.dtype()));
          case ANY -> Statistics.sum(x.asType(DType.BOOL), axes).gt(0);
          case ALL -> Statistics.sum(x.not(), axes).eq(0);
          case MAX -> Ops.apply(new Reduce(Reduce.Kind.MAX, axes), x);
          case MIN -> Ops.apply(new Reduce(Reduce.Kind.MIN, axes), x);
          case ARGMAX, ARGMIN -> Ops.apply(new ArgReduce(kind == Kind.ARGMAX, axes.getFirst()), x);
        };
    return List.of(keepsAxes ? reduced : Views.reshape(reduced, Shapes.without(x.shape(), axes)));
  }

  /** The sum is taken in a wider type, where it cannot overflow or lose whole numbers. */
  private NDArray mean(NDArray x) {
    NDArray wide = x.dtype().isFloating() ? Casts.widen(x) : x.asType(DType.FLOAT64);
    return Casts.ifNeeded(
        sum(wide).div(Shapes.select(x.shape(), axes).size()), Promotion.floating(x.dtype()));
  }

  private NDArray sum(NDArray x) {
    return Ops.apply(new Reduce(Reduce.Kind.SUM, axes), x);
  }
}
