package dev.hadron.internal.ops.pointwise;

import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.internal.ir.Shapes;
import dev.hadron.internal.ir.expr.Expr;
import dev.hadron.internal.ir.primitive.Require;
import dev.hadron.internal.ops.Ops;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * Formulas for definitions. The operands broadcast, and arrive in the arithmetic type of the first;
 * the result has the first's dtype.
 */
public final class Elements {
  /** A formula of three operands. */
  @FunctionalInterface
  public interface Ternary {
    Expr apply(Expr a, Expr b, Expr c);
  }

  private static final String NAME = "elementwise";

  private Elements() {}

  public static NDArray map(NDArray x, UnaryOperator<Expr> formula) {
    return map(List.of(x), e -> formula.apply(e.getFirst()));
  }

  public static NDArray map(NDArray a, NDArray b, BinaryOperator<Expr> formula) {
    return map(List.of(a, b), e -> formula.apply(e.get(0), e.get(1)));
  }

  public static NDArray map(NDArray a, NDArray b, NDArray c, Ternary formula) {
    return map(List.of(a, b, c), e -> formula.apply(e.get(0), e.get(1), e.get(2)));
  }

  private static NDArray map(List<NDArray> operands, Function<List<Expr>, Expr> formula) {
    DType dtype = operands.getFirst().dtype();
    return Ops.map(
        NAME,
        Shapes.broadcast(NAME, operands.stream().map(NDArray::shape).toList()),
        operands,
        e ->
            formula
                .apply(e.stream().map(each -> each.cast(Expr.arithmeticType(dtype))).toList())
                .cast(dtype));
  }

  /** Returns x where a condition holds, and a number elsewhere. */
  public static NDArray keep(NDArray x, NDArray condition, double otherwise) {
    return map(x, condition, (value, holds) -> holds.select(value, otherwise));
  }

  /** Returns a where a condition holds, and b elsewhere. */
  public static NDArray choose(NDArray condition, NDArray a, NDArray b) {
    return Ops.apply(new Where(), condition, a, b);
  }

  /**
   * Returns x, which fails with this rule and the first element for which the condition does not
   * hold.
   */
  public static NDArray checked(NDArray x, NDArray condition, String rule) {
    return Ops.apply(new Require(rule), x, condition);
  }
}
