package dev.hadron.internal.mxnet.math;

import static dev.hadron.internal.ops.Refusals.require;

import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.internal.ir.expr.Expr;
import dev.hadron.internal.mxnet.schema.Declaration;
import dev.hadron.internal.mxnet.schema.Family;
import dev.hadron.internal.mxnet.schema.Invocation;
import dev.hadron.internal.ops.array.Casts;
import dev.hadron.internal.ops.pointwise.Elements;
import dev.hadron.internal.ops.pointwise.Formula;
import java.util.List;
import java.util.Locale;
import java.util.function.BinaryOperator;

/**
 * Each function in its three forms: of equal shapes, broadcasting, and with a number. Results keep
 * the operands' dtype.
 */
public final class BinaryOperators {
  private BinaryOperators() {}

  public static void declare(Family family) {
    BinaryOperator<NDArray> divide = (a, b) -> Elements.map(a, b, Expr::div);
    BinaryOperator<NDArray> mod =
        (a, b) -> Elements.map(a, b, (x, y) -> y.eq(0).select(0, x.mod(y.eq(0).select(1, y))));
    BinaryOperator<NDArray> power = (a, b) -> Elements.map(a, b, BinaryOperators::power);

    equalShapes(
        family.define("elemwise_add", "lhs", "rhs").alias("_add", "_plus", "_Plus", "_grad_add"),
        NDArray::add);
    equalShapes(
        family.define("elemwise_sub", "lhs", "rhs").alias("_sub", "_minus", "_Minus"),
        NDArray::sub);
    equalShapes(family.define("elemwise_mul", "lhs", "rhs").alias("_mul", "_Mul"), NDArray::mul);
    equalShapes(family.define("elemwise_div", "lhs", "rhs").alias("_div", "_Div"), divide);
    broadcasting(
        family.define("broadcast_add", "lhs", "rhs").alias("broadcast_plus"), NDArray::add);
    broadcasting(
        family.define("broadcast_sub", "lhs", "rhs").alias("broadcast_minus"), NDArray::sub);
    broadcasting(family.define("broadcast_mul", "lhs", "rhs"), NDArray::mul);
    broadcasting(family.define("broadcast_div", "lhs", "rhs"), divide);
    withNumber(family, "plus", "Plus", NDArray::add);
    withNumber(family, "minus", "Minus", NDArray::sub);
    withNumber(family, "mul", "Mul", NDArray::mul);
    withNumber(family, "div", "Div", divide);
    withNumber(family, "rminus", "RMinus", (x, number) -> number.sub(x));
    withNumber(family, "rdiv", "RDiv", (x, number) -> divide.apply(number, x));
    withNumber(family, "rmod", "RMod", (x, number) -> mod.apply(number, x));
    withNumber(family, "rpower", "RPower", (x, number) -> power.apply(number, x));

    allForms(family, "Mod", mod);
    allForms(family, "Power", power);
    allForms(family, "Maximum", NDArray::maximum);
    allForms(family, "Minimum", NDArray::minimum);
    allForms(family, "Hypot", Formula.HYPOT::of);
    allForms(family, "Equal", NDArray::eq);
    allForms(family, "Not_Equal", NDArray::ne);
    allForms(family, "Greater", NDArray::gt);
    allForms(family, "Greater_Equal", NDArray::ge);
    allForms(family, "Lesser", NDArray::lt);
    allForms(family, "Lesser_Equal", NDArray::le);
    allForms(family, "Logical_And", NDArray::and);
    allForms(family, "Logical_Or", NDArray::or);
    allForms(family, "Logical_Xor", NDArray::xor);

    family
        .define("add_n", "args...")
        .alias("ElementWiseSum")
        .as(
            call ->
                call.likeData(
                    ofOneShape(call).stream()
                        .map(x -> Casts.ifNeeded(x, Expr.arithmeticType(x.dtype())))
                        .reduce(NDArray::add)
                        .orElseThrow()));
    family
        .define("_contrib_allclose", "a", "b")
        .float32("rtol", 1e-5)
        .float32("atol", 1e-8)
        .flag("equal_nan", true)
        .as(BinaryOperators::allClose);
  }

  private static void allForms(Family family, String title, BinaryOperator<NDArray> function) {
    String name = title.toLowerCase(Locale.ROOT);
    equalShapes(family.define("_" + name, "lhs", "rhs").alias("_" + title), function);
    broadcasting(family.define("broadcast_" + name, "lhs", "rhs"), function);
    withNumber(family, name, title.replace("_", ""), function);
  }

  private static void equalShapes(Declaration operator, BinaryOperator<NDArray> function) {
    operator.as(call -> call.likeData(ofOneShape(call).stream().reduce(function).orElseThrow()));
  }

  private static void broadcasting(Declaration operator, BinaryOperator<NDArray> function) {
    operator.as(
        call -> call.likeData(call.inputsOfOneDtype().stream().reduce(function).orElseThrow()));
  }

  /**
   * The number is converted to the array's dtype, unless it is marked as no integer and the array
   * is one.
   */
  private static void withNumber(
      Family family, String name, String title, BinaryOperator<NDArray> function) {
    family
        .define("_" + name + "_scalar", "data")
        .alias("_" + title + "Scalar")
        .float64("scalar", 1)
        .flag("is_int", true)
        .varying("scalar")
        .as(
            call -> {
              DType given = call.data().dtype();
              DType dtype =
                  given.isFloating()
                      ? given
                      : !call.flag("is_int")
                          ? DType.FLOAT64
                          : given == DType.BOOL ? DType.INT64 : given;
              return Casts.ifNeeded(
                  function.apply(
                      Casts.ifNeeded(call.data(), dtype),
                      Casts.ifNeeded(call.operand("scalar"), dtype)),
                  dtype);
            });
  }

  private static List<NDArray> ofOneShape(Invocation call) {
    require(
        call.inputs().stream().allMatch(input -> input.shape().equals(call.shape())),
        "the inputs must have one shape, since this operator does not broadcast");
    return call.inputsOfOneDtype();
  }

  /** A negative power of an integer is truncated, where NumPy refuses it. */
  private static Expr power(Expr base, Expr exponent) {
    return base.type().isFloating()
        ? base.pow(exponent)
        : exponent.lt(0).mul(base.abs().gt(1)).select(0, base.pow(exponent.abs()));
  }

  private static NDArray allClose(Invocation call) {
    NDArray a = ofOneShape(call).get(0).asType(DType.FLOAT64);
    NDArray b = call.input(1).asType(DType.FLOAT64);
    NDArray isClose =
        a.eq(b)
            .or(
                b.isFinite()
                    .and(
                        a.sub(b)
                            .abs()
                            .le(b.abs().mul(call.number("rtol")).add(call.number("atol")))));
    return (call.flag("equal_nan") ? isClose.or(a.isNaN().and(b.isNaN())) : isClose)
        .all()
        .asType(DType.UINT8);
  }
}
