package dev.hadron.internal.ops.pointwise;

import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.internal.dispatch.Dispatcher;
import dev.hadron.internal.engine.Variables;
import dev.hadron.internal.ir.expr.Scalar;
import dev.hadron.internal.ir.graph.InPlace;
import dev.hadron.internal.ops.Handles;
import dev.hadron.internal.ops.Ops;
import java.util.List;

/** Changes arrays in place. */
public final class Writes {
  private Writes() {}

  public static void assign(String user, NDArray target, NDArray source) {
    Ops.applyAll(
        new InPlace(new Convert(user, Handles.type(target)), false), List.of(target, source));
  }

  /** From now on, a write that fails or is skipped leaves the array as it was, and readable. */
  public static NDArray markAsState(NDArray array) {
    Variables.markAsState(array.variable());
    return array;
  }

  public static void fill(NDArray target, double value) {
    Ops.call(
        new InPlace(new Convert("fill", Handles.type(target)), false),
        List.of(target),
        List.of(Convert.scalar(value, target.dtype())),
        null);
  }

  public static void update(Formula formula, NDArray target, NDArray operand) {
    Ops.applyAll(
        inPlace(formula, target.dtype(), Promotion.of(target.dtype(), operand.dtype())),
        List.of(target, operand));
  }

  public static void update(Formula formula, NDArray target, double operand) {
    DType dtype = Promotion.floating(target.dtype());
    Ops.call(
        inPlace(formula, target.dtype(), dtype),
        List.of(target),
        List.of(Dispatcher.scalar(Scalar.of(operand, dtype))),
        null);
  }

  public static void update(Formula formula, NDArray target, long operand) {
    DType dtype = formula.typeWith(target.dtype(), operand);
    Ops.call(
        inPlace(formula, target.dtype(), dtype),
        List.of(target),
        List.of(Dispatcher.scalar(Scalar.of(operand, dtype))),
        null);
  }

  /** As in NumPy, a result may be narrowed to fit its target, but not change its kind. */
  private static InPlace inPlace(Formula formula, DType target, DType common) {
    DType result = formula.operandType(common);
    if (result.isFloating() != target.isFloating() || (target == DType.BOOL && result != target)) {
      throw new IllegalArgumentException(
          formula.label
              + ": a "
              + result
              + " result cannot be stored in place in a "
              + target
              + " array. Convert it with asType first.");
    }
    return new InPlace(new FormulaOp(formula, result, target), true);
  }
}
