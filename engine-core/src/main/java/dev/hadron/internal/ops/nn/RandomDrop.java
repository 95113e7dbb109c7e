package dev.hadron.internal.ops.nn;

import static dev.hadron.internal.ops.Refusals.require;

import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.internal.dispatch.Dispatcher;
import dev.hadron.internal.dispatch.Modes;
import dev.hadron.internal.dispatch.Trace;
import dev.hadron.internal.ir.Shapes;
import dev.hadron.internal.ir.TensorType;
import dev.hadron.internal.ir.expr.Expr;
import dev.hadron.internal.ir.primitive.Uniform;
import dev.hadron.internal.ops.CompositeOp;
import dev.hadron.internal.ops.Handles;
import dev.hadron.internal.ops.Ops;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * Takes (data, key). Zeroes each element with a probability, and scales the rest to keep the mean.
 *
 * @param sharedAxes the axes along which elements are kept or dropped together
 */
public record RandomDrop(double rate, List<Integer> sharedAxes) implements CompositeOp {
  public RandomDrop {
    require(rate >= 0 && rate <= 1, "Dropout: the rate must be from 0 to 1, but it is %s", rate);
    sharedAxes = List.copyOf(sharedAxes);
  }

  /** Stands for dropout in an export, which is traced in predict mode but may be trained later. */
  public record Idle(RandomDrop drop) implements CompositeOp {
    @Override
    public List<NDArray> define(List<NDArray> inputs) {
      return inputs;
    }
  }

  /** Drops in training mode, and otherwise gives what {@code otherwise} makes of the data. */
  public NDArray inTraining(NDArray x, UnaryOperator<NDArray> otherwise) {
    if (Trace.isExporting()) {
      return Ops.apply(new Idle(this), x);
    }
    return Modes.current().isTraining() && rate > 0 ? draw(x) : otherwise.apply(x);
  }

  public NDArray draw(NDArray x) {
    return Ops.call(this, List.of(x), List.of(Dispatcher.randomKey()), null).getFirst();
  }

  @Override
  public String name() {
    return "Dropout";
  }

  @Override
  public List<NDArray> define(List<NDArray> inputs) {
    NDArray x = inputs.get(0);
    if (!x.dtype().isFloating()) {
      throw refuse("data must be floating-point, but it is " + Handles.type(x));
    }
    long[] choices = x.shape().toArray();
    sharedAxes.forEach(axis -> choices[Shapes.axis(name(), x.shape(), axis)] = 1);
    NDArray draws =
        Ops.apply(new Uniform(new TensorType(DType.FLOAT32, Shape.of(choices))), inputs.get(1));
    return List.of(
        Ops.map(
            name(),
            x.shape(),
            List.of(x, draws),
            e -> {
              Expr value = e.get(0).widen();
              return e.get(1)
                  .lt(rate)
                  .cast(value.type())
                  .select(0, value.mul(rate == 1 ? 0 : 1 / (1 - rate)))
                  .cast(x.dtype());
            }));
  }
}
