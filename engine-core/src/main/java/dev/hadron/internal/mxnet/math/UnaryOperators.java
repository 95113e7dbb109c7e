package dev.hadron.internal.mxnet.math;

import dev.hadron.NDArray;
import dev.hadron.internal.ir.Shapes;
import dev.hadron.internal.ir.expr.Expr;
import dev.hadron.internal.ir.expr.Fn;
import dev.hadron.internal.mxnet.schema.Family;
import dev.hadron.internal.mxnet.schema.Invocation;
import dev.hadron.internal.ops.array.Assembly;
import dev.hadron.internal.ops.array.Casts;
import dev.hadron.internal.ops.pointwise.Elements;
import dev.hadron.internal.ops.pointwise.Formula;
import dev.hadron.internal.ops.pointwise.Surrogate;
import java.util.Locale;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Pointwise functions of one array. On integers, the real result is truncated. */
public final class UnaryOperators {
  private UnaryOperators() {}

  public static void declare(Family family) {
    BiConsumer<String, Formula> same =
        (name, formula) ->
            family.define(name, "data").as(call -> call.likeData(formula.of(call.data())));
    Stream.of(
            Formula.ABS,
            Formula.SQUARE,
            Formula.SQRT,
            Formula.RSQRT,
            Formula.CBRT,
            Formula.RECIPROCAL,
            Formula.EXP,
            Formula.EXPM1,
            Formula.LOG,
            Formula.LOG2,
            Formula.LOG10,
            Formula.LOG1P,
            Formula.SIN,
            Formula.COS,
            Formula.TAN,
            Formula.SINH,
            Formula.COSH,
            Formula.TANH,
            Formula.ERF,
            Formula.GAMMA,
            Formula.FLOOR,
            Formula.CEIL,
            Formula.RELU,
            Formula.SIGMOID,
            Formula.SOFTSIGN)
        .forEach(formula -> same.accept(formula.name().toLowerCase(Locale.ROOT), formula));
    same.accept("negative", Formula.NEG);
    same.accept("arcsin", Formula.ASIN);
    same.accept("arccos", Formula.ACOS);
    same.accept("arctan", Formula.ATAN);
    same.accept("arcsinh", Formula.ASINH);
    same.accept("arccosh", Formula.ACOSH);
    same.accept("arctanh", Formula.ATANH);
    same.accept("erfinv", Formula.INVERSE_ERF);
    same.accept("gammaln", Formula.LOG_GAMMA);
    same.accept("logical_not", Formula.NOT);

    family.define("sign", "data").as(call -> Elements.map(call.data(), Expr::sign));
    family.define("trunc", "data").as(call -> Elements.map(call.data(), Expr::truncate));
    family.define("fix", "data").as(call -> Elements.map(call.data(), Expr::truncate));
    family.define("round", "data").as(call -> Elements.map(call.data(), Expr::round));
    family
        .define("rint", "data")
        .as(
            call ->
                Elements.map(
                    call.data(),
                    x -> x.sub(x.floor()).le(x.ceil().sub(x)).select(x.floor(), x.ceil())));
    family.define("rcbrt", "data").as(call -> real(call, x -> x.constant(1).div(x.apply(Fn.CBRT))));
    family.define("degrees", "data").as(call -> real(call, x -> x.mul(180 / Math.PI)));
    family.define("radians", "data").as(call -> real(call, x -> x.mul(Math.PI / 180)));
    family
        .define("clip", "data")
        .float32("a_min")
        .float32("a_max")
        .as(call -> clip(call.data(), call.number("a_min"), call.number("a_max")));
    family
        .define("hard_sigmoid", "data")
        .float32("alpha", 0.2)
        .float32("beta", 0.5)
        .as(
            call ->
                real(call, x -> hardSigmoid(x.mul(call.number("alpha")).add(call.number("beta")))));
    family
        .define("smooth_l1", "data")
        .float32("scalar", 1)
        .as(call -> real(call, x -> smoothL1(x, call.number("scalar") * call.number("scalar"))));
    family
        .define("_contrib_quadratic", "data")
        .float32("a", 0)
        .float32("b", 0)
        .float32("c", 0)
        .as(
            call ->
                real(
                    call,
                    x ->
                        x.mul(call.number("a"))
                            .add(call.number("b"))
                            .mul(x)
                            .add(call.number("c"))));
    family
        .define("_contrib_div_sqrt_dim", "data")
        .as(call -> real(call, x -> x.div(Math.sqrt((double) call.shape().get(-1)))));
    family
        .define("_contrib_round_ste", "data")
        .as(call -> scalingGradient(call, Elements.map(call.data(), Expr::round), 1));
    family
        .define("_contrib_sign_ste", "data")
        .as(call -> scalingGradient(call, Elements.map(call.data(), Expr::sign), 1));
    family
        .define("_contrib_gradientmultiplier", "data")
        .float64("scalar", 1)
        .ignoring("is_int")
        .as(call -> scalingGradient(call, call.data(), call.number("scalar")));
  }

  private static NDArray real(Invocation call, UnaryOperator<Expr> formula) {
    return call.likeData(Elements.map(Casts.widen(call.data()), formula));
  }

  /** If the bounds are the wrong way round, the upper one is tried first. */
  private static NDArray clip(NDArray data, double low, double high) {
    return Elements.map(data, x -> x.gt(high).select(high, x.lt(low).select(low, x)));
  }

  /** Unlike in {@code clip}, no gradient passes at the bounds. */
  private static Expr hardSigmoid(Expr line) {
    return line.le(0).select(0, line.ge(1).select(1, line));
  }

  private static Expr smoothL1(Expr x, double curvature) {
    return x.abs()
        .gt(1 / curvature)
        .select(x.abs().sub(0.5 / curvature), x.mul(x).mul(curvature / 2));
  }

  private static NDArray scalingGradient(Invocation call, NDArray value, double factor) {
    return Surrogate.Rule.SCALE.of(
        value,
        call.data(),
        Assembly.constant(Shapes.SCALAR, factor, Expr.arithmeticType(call.data().dtype())));
  }
}
