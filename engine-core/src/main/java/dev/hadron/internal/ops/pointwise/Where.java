package dev.hadron.internal.ops.pointwise;

import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.internal.ir.Shapes;
import dev.hadron.internal.ir.expr.Expr;
import dev.hadron.internal.ops.CompositeOp;
import dev.hadron.internal.ops.Ops;
import java.util.List;

/** Takes (condition, a, b): a where the condition is not zero, and b elsewhere. */
public record Where() implements CompositeOp {
  @Override
  public String name() {
    return "where";
  }

  @Override
  public List<NDArray> define(List<NDArray> inputs) {
    Shape shape = Shapes.broadcast(name(), inputs.stream().map(NDArray::shape).toList());
    DType dtype = Promotion.of(inputs.get(1).dtype(), inputs.get(2).dtype());
    DType arithmetic = Expr.arithmeticType(dtype);
    return List.of(
        Ops.map(
            name(),
            shape,
            inputs,
            e ->
                e.get(0)
                    .cast(DType.BOOL)
                    .cast(arithmetic)
                    .select(e.get(1).cast(arithmetic), e.get(2).cast(arithmetic))
                    .cast(dtype)));
  }
}
