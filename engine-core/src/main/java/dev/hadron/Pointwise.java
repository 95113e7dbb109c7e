package dev.hadron;

import static java.util.Objects.requireNonNull;

import dev.hadron.internal.ir.Shapes;
import dev.hadron.internal.ir.expr.Expr;
import dev.hadron.internal.ops.CustomGradient;
import dev.hadron.internal.ops.Refusals;
import dev.hadron.internal.ops.array.Casts;
import dev.hadron.internal.ops.pointwise.Promotion;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * A formula of your own that is applied to each element. Its steps fuse into one loop, and are done
 * in float32 or float64 whatever the operands' dtype; integers give float32. Nothing checks that
 * the steps are pointwise. Keep it in a constant, since each instance is compiled anew.
 *
 * {@snippet :
 * static final Pointwise SOFT_PLUS =
 *     Pointwise.of("softPlus", x -> x.relu().add(x.abs().neg().exp().log1p()))
 *         .withDerivative((x, y) -> x.sigmoid());
 * }
 */
public final class Pointwise implements Composite {
  private final String name;
  private final int arity;
  private final Function<List<NDArray>, NDArray> formula;

  private Pointwise(String name, int arity, Function<List<NDArray>, NDArray> formula) {
    this.name = requireNonNull(name, "name");
    this.arity = arity;
    this.formula = formula;
  }

  /** Returns a function of one operand. */
  public static Pointwise of(String name, UnaryOperator<NDArray> formula) {
    return new Pointwise(name, 1, x -> formula.apply(x.getFirst()));
  }

  /** Returns a function of two operands, which broadcast. */
  public static Pointwise of(String name, BinaryOperator<NDArray> formula) {
    return new Pointwise(name, 2, x -> formula.apply(x.get(0), x.get(1)));
  }

  /**
   * Returns this function of one operand with a stated derivative, for where the derived one is
   * unstable or wrong at a kink.
   *
   * @param derivative takes the operand and the result
   */
  public Pointwise withDerivative(BinaryOperator<NDArray> derivative) {
    Refusals.require(
        arity == 1,
        "%s: only a function of one operand can state its derivative. Write a CustomFunction.",
        name);
    var stated =
        new CustomGradient(
            name,
            x -> List.of(formula.apply(x)),
            (x, y, dy) -> List.of(dy.getFirst().mul(derivative.apply(x.getFirst(), y.getFirst()))));
    return new Pointwise(name, arity, x -> stated.apply(x).getFirst());
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public List<NDArray> define(List<NDArray> inputs) {
    Refusals.require(
        inputs.size() == arity,
        "takes %d %s, but has %d",
        arity,
        arity == 1 ? "operand" : "operands",
        inputs.size());
    Shape shape = Shapes.broadcast(name, inputs.stream().map(NDArray::shape).toList());
    DType dtype =
        Promotion.floating(inputs.stream().map(NDArray::dtype).reduce(DType.BOOL, Promotion::of));
    NDArray result =
        formula.apply(
            inputs.stream()
                .map(input -> Casts.ifNeeded(input, Expr.arithmeticType(dtype)))
                .toList());
    Refusals.requireShape("a pointwise result", result, shape);
    return List.of(Casts.ifNeeded(result, dtype));
  }
}
