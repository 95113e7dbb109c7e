package dev.hadron.internal.ops.nn;

import dev.hadron.NDArray;
import dev.hadron.internal.ir.Shapes;
import dev.hadron.internal.ir.TensorType;
import dev.hadron.internal.ops.CompositeOp;
import dev.hadron.internal.ops.Differentiable;
import dev.hadron.internal.ops.Ops;
import dev.hadron.internal.ops.array.Casts;
import dev.hadron.internal.ops.pointwise.Promotion;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Softmax along an axis, or its logarithm. The maximum is taken out first, so exp cannot overflow.
 */
public record Softmax(int axis, boolean logarithmic) implements Differentiable {
  public static NDArray of(NDArray x, int axis, boolean logarithmic) {
    return Ops.apply(new Softmax(Shapes.axis(label(logarithmic), x.shape(), axis), logarithmic), x);
  }

  private static String label(boolean logarithmic) {
    return logarithmic ? "logSoftmax" : "softmax";
  }

  @Override
  public String name() {
    return label(logarithmic);
  }

  @Override
  public List<TensorType> infer(List<TensorType> inputs) {
    return List.of(inputs.getFirst().with(Promotion.floating(inputs.getFirst().dtype())));
  }

  @Override
  public List<NDArray> define(List<NDArray> inputs) {
    NDArray x = Casts.widen(inputs.getFirst());
    NDArray shifted = x.shape().size() == 0 ? x : x.sub(x.maxKeepingAxes(axis));
    NDArray powers = shifted.exp();
    NDArray total = powers.sumKeepingAxes(axis);
    return List.of(
        Casts.ifNeeded(
            logarithmic ? shifted.sub(total.log()) : powers.div(total),
            Promotion.floating(inputs.getFirst().dtype())));
  }

  @Override
  public List<@Nullable NDArray> gradient(
      List<NDArray> inputs, List<NDArray> outputs, List<NDArray> outputGradients) {
    return Differentiable.gradients(
        Ops.apply(
            new Gradient(this),
            Casts.widen(outputs.getFirst()),
            Casts.widen(outputGradients.getFirst())));
  }

  /** Takes the result and its gradient, in float32 or float64, and gives the data's gradient. */
  public record Gradient(Softmax forward) implements CompositeOp {
    @Override
    public String name() {
      return forward.name() + "Gradient";
    }

    @Override
    public List<TensorType> infer(List<TensorType> inputs) {
      return inputs.subList(0, 1);
    }

    @Override
    public List<NDArray> define(List<NDArray> inputs) {
      NDArray y = inputs.get(0);
      NDArray dy = inputs.get(1);
      return List.of(
          forward.logarithmic
              ? dy.sub(y.exp().mul(dy.sumKeepingAxes(forward.axis)))
              : dy.sub(dy.mul(y).sumKeepingAxes(forward.axis)).mul(y));
    }
  }
}
