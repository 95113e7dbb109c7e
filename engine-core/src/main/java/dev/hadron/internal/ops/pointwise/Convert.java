package dev.hadron.internal.ops.pointwise;

import dev.hadron.Context;
import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.internal.dispatch.Dispatcher;
import dev.hadron.internal.dispatch.Value;
import dev.hadron.internal.ir.Shapes;
import dev.hadron.internal.ir.TensorType;
import dev.hadron.internal.ir.expr.Scalar;
import dev.hadron.internal.ops.CompositeOp;
import dev.hadron.internal.ops.Ops;
import java.util.List;

/** A new array of this type, from an input that is converted and broadcast to it. */
public record Convert(String name, TensorType type) implements CompositeOp {
  /** Returns an array with one value everywhere. */
  public static NDArray fill(String name, TensorType type, double value, Context context) {
    return Ops.call(
            new Convert(name, type), List.of(), List.of(scalar(value, type.dtype())), context)
        .getFirst();
  }

  /**
   * The number goes in as float64 unless that would only slow the fill, so that it is rounded once.
   */
  static Value scalar(double value, DType target) {
    if (!target.isFloating()
        && target != DType.BOOL
        && !(Math.abs(value) <= 0x1p63 && Promotion.holds(target, (long) value))) {
      throw new IllegalArgumentException("fill: " + value + " does not fit in " + target);
    }
    return Dispatcher.scalar(Scalar.of(value, target == DType.FLOAT32 ? target : DType.FLOAT64));
  }

  @Override
  public List<TensorType> infer(List<TensorType> inputs) {
    Shapes.requireBroadcastable(name, inputs.getFirst().shape(), type.shape());
    return List.of(type);
  }

  @Override
  public List<NDArray> define(List<NDArray> inputs) {
    NDArray x = inputs.getFirst();
    // Converted before it is repeated, so that a fill converts one number and not each copy of it.
    NDArray source =
        x.shape().size() < type.size() && x.dtype() != type.dtype() ? x.asType(type.dtype()) : x;
    return List.of(
        Ops.map(name, type.shape(), List.of(source), e -> e.getFirst().cast(type.dtype())));
  }
}
