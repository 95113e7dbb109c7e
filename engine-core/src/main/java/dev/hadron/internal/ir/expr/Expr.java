package dev.hadron.internal.ir.expr;

import dev.hadron.DType;
import java.util.ArrayList;
import java.util.List;

/** One element's value in a pointwise formula. Compared by identity, since subtrees are shared. */
public final class Expr {
  final Fn fn;
  final DType type;
  final List<Expr> operands;

  /** An input's position, or a constant's {@link Scalar#bits}. */
  final long immediate;

  Expr(Fn fn, DType type, List<Expr> operands, long immediate) {
    this.fn = fn;
    this.type = type;
    this.operands = operands;
    this.immediate = immediate;
  }

  public static Expr input(int position, DType type) {
    return new Expr(Fn.INPUT, type, List.of(), position);
  }

  public static Expr of(Scalar value) {
    return new Expr(Fn.CONSTANT, value.dtype(), List.of(), value.bits());
  }

  /** The type in which arithmetic on elements of this type is done. */
  public static DType arithmeticType(DType type) {
    return type == DType.FLOAT64 ? type : type.isFloating() ? DType.FLOAT32 : DType.INT64;
  }

  public DType type() {
    return type;
  }

  /** Returns a constant of this expression's type. */
  public Expr constant(double value) {
    return of(Scalar.of(value, type));
  }

  public Expr cast(DType target) {
    return target == type ? this : new Expr(Fn.CAST, target, List.of(this), 0);
  }

  /** Casts this to its {@link #arithmeticType}. */
  public Expr widen() {
    return cast(arithmeticType(type));
  }

  public Expr apply(Fn step, Expr... others) {
    var all = new ArrayList<>(List.of(this));
    all.addAll(List.of(others));
    if (type != arithmeticType(type) || all.stream().anyMatch(operand -> operand.type != type)) {
      throw new IllegalArgumentException(
          step
              + " needs operands of one arithmetic type, but has "
              + all.stream().map(Expr::type).toList());
    }
    return new Expr(step, type, all, 0);
  }

  public Expr neg() {
    return apply(Fn.NEGATE);
  }

  public Expr abs() {
    return apply(Fn.ABS);
  }

  /** Leaves an integer as it is. */
  public Expr floor() {
    return type.isFloating() ? apply(Fn.FLOOR) : this;
  }

  public Expr ceil() {
    return neg().floor().neg();
  }

  public Expr truncate() {
    return lt(0).select(ceil(), floor());
  }

  /** Rounds halves away from zero, as C does. */
  public Expr round() {
    Expr whole = truncate();
    return type.isFloating() ? sub(whole).abs().lt(0.5).select(whole, whole.add(sign())) : this;
  }

  /** Gives 0 for NaN. */
  public Expr sign() {
    return gt(0).sub(lt(0));
  }

  public Expr sqrt() {
    return apply(Fn.SQRT);
  }

  public Expr exp() {
    return apply(Fn.EXP);
  }

  public Expr log() {
    return apply(Fn.LOG);
  }

  public Expr log1p() {
    return apply(Fn.LOG1P);
  }

  public Expr tanh() {
    return apply(Fn.TANH);
  }

  public Expr sin() {
    return apply(Fn.SIN);
  }

  public Expr cos() {
    return apply(Fn.COS);
  }

  public Expr add(Expr other) {
    return apply(Fn.ADD, other);
  }

  public Expr add(double other) {
    return add(constant(other));
  }

  public Expr sub(Expr other) {
    return apply(Fn.SUBTRACT, other);
  }

  public Expr sub(double other) {
    return sub(constant(other));
  }

  public Expr mul(Expr other) {
    return apply(Fn.MULTIPLY, other);
  }

  public Expr mul(double other) {
    return mul(constant(other));
  }

  public Expr div(Expr other) {
    return apply(Fn.DIVIDE, other);
  }

  public Expr div(double other) {
    return div(constant(other));
  }

  /** The remainder that has the sign of the divisor. */
  public Expr mod(Expr other) {
    Expr rest = apply(Fn.REMAINDER, other);
    return rest.sign().mul(other.sign()).lt(0).select(rest.add(other), rest);
  }

  public Expr pow(Expr other) {
    return apply(Fn.POWER, other);
  }

  public Expr eq(Expr other) {
    return apply(Fn.EQUAL, other);
  }

  public Expr eq(double other) {
    return eq(constant(other));
  }

  public Expr ne(Expr other) {
    return apply(Fn.NOT_EQUAL, other);
  }

  public Expr lt(Expr other) {
    return apply(Fn.LESS, other);
  }

  public Expr lt(double other) {
    return lt(constant(other));
  }

  public Expr le(Expr other) {
    return apply(Fn.LESS_OR_EQUAL, other);
  }

  public Expr le(double other) {
    return le(constant(other));
  }

  public Expr gt(double other) {
    return constant(other).lt(this);
  }

  public Expr ge(double other) {
    return constant(other).le(this);
  }

  /** Gives 1 where this is not zero, and 0 elsewhere. */
  public Expr truth() {
    return fn.isComparison() ? this : ne(constant(0));
  }

  /** Returns {@code then} where this is not zero, and {@code otherwise} elsewhere. */
  public Expr select(Expr then, Expr otherwise) {
    return truth().apply(Fn.SELECT, then, otherwise);
  }

  public Expr select(double then, Expr otherwise) {
    return select(constant(then), otherwise);
  }

  public Expr select(Expr then, double otherwise) {
    return select(then, constant(otherwise));
  }

  /** Limits this to a range. NaN stays NaN. */
  public Expr clamp(double low, double high) {
    return lt(low).select(low, gt(high).select(high, this));
  }
}
