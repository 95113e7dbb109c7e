package dev.hadron.internal.ops.array;

import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.internal.ir.Shapes;
import dev.hadron.internal.ir.expr.Expr;
import dev.hadron.internal.ir.expr.Scalar;
import dev.hadron.internal.ir.primitive.Concat;
import dev.hadron.internal.ir.primitive.CumulativeSum;
import dev.hadron.internal.ir.primitive.Gather;
import dev.hadron.internal.ops.CompositeOp;
import dev.hadron.internal.ops.Ops;
import dev.hadron.internal.ops.pointwise.Promotion;
import dev.hadron.internal.ops.symbolic.Deferral;
import java.util.List;

/** NumPy's operators that work along one axis, and need more than their primitive. */
public record AlongAxis(Kind kind, int axis) implements CompositeOp {
  /** Which operator it is. */
  public enum Kind {
    CUMSUM("cumsum"),
    SORT("sort"),
    TAKE("takeAlongAxis"),
    CONCAT("concat");

    private final String label;

    Kind(String label) {
      this.label = label;
    }

    public NDArray of(int axis, List<NDArray> inputs) {
      if (inputs.isEmpty()) {
        throw new IllegalArgumentException(label + ": needs at least one array");
      }
      return Deferral.lift(
          label,
          inputs,
          x ->
              Ops.applyAll(new AlongAxis(this, Shapes.axis(label, x.getFirst().shape(), axis)), x)
                  .getFirst());
    }
  }

  @Override
  public String name() {
    return kind.label;
  }

  @Override
  public List<NDArray> define(List<NDArray> inputs) {
    NDArray x = inputs.getFirst();
    return List.of(
        switch (kind) {
          case CUMSUM ->
              Ops.apply(new CumulativeSum(axis), Casts.ifNeeded(x, Promotion.ofSum(x.dtype())));
          case SORT -> Ops.apply(new Gather(axis), x, x.argsort(axis));
          case TAKE -> take(x, inputs.get(1));
          case CONCAT -> concat(inputs);
        });
  }

  /**
   * A negative index counts from the end. One beyond that is left as it is, for the error to show.
   */
  private NDArray take(NDArray data, NDArray indices) {
    long length = data.shape().get(axis);
    NDArray positions =
        Ops.map(
            name(),
            indices.shape(),
            List.of(indices),
            e -> {
              Expr index =
                  e.getFirst().cast(indices.dtype().isFloating() ? DType.FLOAT64 : DType.INT64);
              Expr fromStart = index.add(Expr.of(Scalar.of(length, index.type())));
              return index.lt(0).select(fromStart.lt(0).select(index, fromStart), index);
            });
    return Ops.apply(new Gather(axis), data, positions.detach());
  }

  private NDArray concat(List<NDArray> inputs) {
    DType dtype = inputs.stream().map(NDArray::dtype).reduce(DType.BOOL, Promotion::of);
    return Ops.applyAll(
            new Concat(axis), inputs.stream().map(input -> Casts.ifNeeded(input, dtype)).toList())
        .getFirst();
  }
}
