package dev.hadron.internal.ops.array;

import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.internal.dispatch.Dispatcher;
import dev.hadron.internal.ir.TensorType;
import dev.hadron.internal.ir.expr.Expr;
import dev.hadron.internal.ir.expr.Scalar;
import dev.hadron.internal.ir.primitive.Uniform;
import dev.hadron.internal.ops.CompositeOp;
import dev.hadron.internal.ops.Ops;
import java.util.List;

/**
 * Random numbers from (key, a, b): uniform from a up to b, or normal with mean a and deviation b.
 */
public record Sample(boolean isNormal, TensorType type) implements CompositeOp {
  /** Draws a key, and queues the operator. */
  public NDArray draw(double a, double b) {
    if (!type.dtype().isFloating()) {
      throw refuse("the dtype must be a floating one, but it is " + type.dtype());
    }
    if (!Double.isFinite(a) || !Double.isFinite(b) || b < (isNormal ? 0 : a)) {
      throw refuse(
          (isNormal
                  ? "needs a finite mean and a deviation of at least 0"
                  : "needs finite bounds, the lower one first")
              + ", but has "
              + a
              + " and "
              + b);
    }
    return Ops.call(
            this,
            List.of(),
            List.of(
                Dispatcher.randomKey(),
                Dispatcher.scalar(Scalar.of(a, type.dtype())),
                Dispatcher.scalar(Scalar.of(b, type.dtype()))),
            null)
        .getFirst();
  }

  @Override
  public String name() {
    return isNormal ? "normal" : "uniform";
  }

  @Override
  public List<NDArray> define(List<NDArray> inputs) {
    NDArray a = inputs.get(1);
    NDArray b = inputs.get(2);
    NDArray numbers =
        isNormal
            ? standardNormal(inputs.getFirst()).mul(b).add(a)
            : unit(inputs.getFirst(), type.shape()).mul(b.sub(a)).add(a);
    return List.of(Casts.ifNeeded(numbers, type.dtype()));
  }

  /** The Box-Muller transform. */
  private NDArray standardNormal(NDArray key) {
    NDArray pairs = unit(key, Shape.of(2, type.size()));
    NDArray radius = pairs.get(0).neg().log1p().mul(-2).sqrt();
    return Views.reshape(radius.mul(pairs.get(1).mul(2 * Math.PI).cos()), type.shape());
  }

  private NDArray unit(NDArray key, Shape shape) {
    return Ops.apply(new Uniform(new TensorType(Expr.arithmeticType(type.dtype()), shape)), key);
  }
}
