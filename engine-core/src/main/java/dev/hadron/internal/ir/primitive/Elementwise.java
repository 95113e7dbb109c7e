package dev.hadron.internal.ir.primitive;

import dev.hadron.Shape;
import dev.hadron.internal.ir.Shapes;
import dev.hadron.internal.ir.TensorType;
import dev.hadron.internal.ir.expr.Expr;
import dev.hadron.internal.ir.expr.Fn;
import dev.hadron.internal.ir.expr.Program;
import dev.hadron.internal.ir.expr.Scalar;
import java.util.List;

/** Runs a program at each position of {@code shape}, to which the inputs broadcast. */
public record Elementwise(String name, Shape shape, Program program) implements Primitive {
  /** Copies an input of this type. */
  public static Elementwise copy(TensorType type) {
    return new Elementwise("copy", type.shape(), Program.of(List.of(Expr.input(0, type.dtype()))));
  }

  /** Adds two inputs of this type. */
  public static Elementwise add(TensorType type) {
    Expr sum = Expr.input(0, type.dtype()).widen().add(Expr.input(1, type.dtype()).widen());
    return new Elementwise("add", type.shape(), Program.of(List.of(sum.cast(type.dtype()))));
  }

  public static Elementwise zeros(TensorType type) {
    return fill(type, Scalar.of(0, type.dtype()));
  }

  /** Fills an array of this type, from no input. */
  public static Elementwise fill(TensorType type, Scalar value) {
    return new Elementwise(
        "fill", type.shape(), Program.of(List.of(Expr.of(value).cast(type.dtype()))));
  }

  @Override
  public List<TensorType> infer(List<TensorType> inputs) {
    inputs.forEach(input -> Shapes.requireBroadcastable(name, input.shape(), shape));
    for (Program.Instruction step : program.code()) {
      if (step.fn() == Fn.INPUT && inputs.get(step.input()).dtype() != step.type()) {
        throw refuse(
            "input "
                + step.input()
                + " must be "
                + step.type()
                + ", but is "
                + inputs.get(step.input()));
      }
    }
    return program.resultTypes().stream().map(dtype -> new TensorType(dtype, shape)).toList();
  }
}
