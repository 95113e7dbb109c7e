package dev.hadron.internal.ops.pointwise;

import static java.util.Objects.requireNonNull;

import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.internal.dispatch.Value;
import dev.hadron.internal.ir.Shapes;
import dev.hadron.internal.ir.TensorType;
import dev.hadron.internal.ir.expr.Expr;
import dev.hadron.internal.ops.Differentiable;
import dev.hadron.internal.ops.Ops;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A formula on operands that are converted to one dtype, and broadcast to one shape. */
public record FormulaOp(Formula formula, DType operandType, DType resultType)
    implements Differentiable {
  static NDArray call(Formula formula, DType common, List<NDArray> arrays, List<Value> scalars) {
    DType dtype = formula.operandType(common);
    if (dtype == DType.BOOL && (formula == Formula.NEG || formula == Formula.SUB)) {
      throw new IllegalArgumentException(
          formula.label
              + ": bool has no negatives. Use not() or xor(), or convert it with asType.");
    }
    return Ops.call(
            new FormulaOp(
                formula, dtype, formula.kind == Formula.Kind.COMPARISON ? DType.BOOL : dtype),
            arrays,
            scalars,
            null)
        .getFirst();
  }

  @Override
  public String name() {
    return formula.label;
  }

  @Override
  public List<TensorType> infer(List<TensorType> inputs) {
    return List.of(
        new TensorType(
            resultType, Shapes.broadcast(name(), inputs.stream().map(TensorType::shape).toList())));
  }

  @Override
  public List<NDArray> define(List<NDArray> inputs) {
    Shape shape = Shapes.broadcast(name(), inputs.stream().map(NDArray::shape).toList());
    return List.of(
        Ops.map(
            name(),
            shape,
            inputs,
            elements -> formula.value.apply(widen(elements)).cast(resultType)));
  }

  @Override
  public boolean hasGradient() {
    return formula.gradient != null;
  }

  @Override
  public List<@Nullable NDArray> gradient(
      List<NDArray> inputs, List<NDArray> outputs, List<NDArray> outputGradients) {
    NDArray dy = outputGradients.getFirst();
    return Differentiable.gradients(
        Ops.map(
            name(),
            dy.shape(),
            List.of(inputs.getFirst(), outputs.getFirst(), dy),
            elements -> {
              List<Expr> e = widen(elements);
              return requireNonNull(formula.gradient).of(e.get(0), e.get(1), e.get(2));
            }));
  }

  private List<Expr> widen(List<Expr> elements) {
    return elements.stream()
        .map(element -> element.cast(Expr.arithmeticType(operandType)))
        .toList();
  }
}
