package dev.hadron.internal.ops.nn;

import dev.hadron.NDArray;
import dev.hadron.internal.ir.Shapes;
import dev.hadron.internal.ir.TensorType;
import dev.hadron.internal.ops.CompositeOp;
import dev.hadron.internal.ops.Differentiable;
import dev.hadron.internal.ops.Ops;
import dev.hadron.internal.ops.array.Casts;
import dev.hadron.internal.ops.array.Statistics;
import dev.hadron.internal.ops.array.Views;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Takes data, and perhaps a gamma and a beta for each position of the axis, in float32 or float64.
 * Gives the data standardized along the axis, its mean and its biased variance. The statistics keep
 * the axis, and have no gradient. {@link Standardized} checks the inputs.
 */
public record LayerNormalization(int axis, double epsilon) implements Differentiable {
  @Override
  public String name() {
    return "LayerNorm";
  }

  @Override
  public List<TensorType> infer(List<TensorType> inputs) {
    TensorType data = inputs.getFirst();
    TensorType statistic = data.with(Shapes.with(data.shape(), axis, 1));
    return List.of(data, statistic, statistic);
  }

  @Override
  public List<NDArray> define(List<NDArray> inputs) {
    NDArray x = inputs.getFirst();
    NDArray mean = mean(x);
    NDArray variance = Statistics.variance(x, List.of(axis));
    NDArray values = x.sub(mean).div(deviation(variance));
    return List.of(
        inputs.size() == 1
            ? values
            : Standardized.affine(values, inputs.get(1), inputs.get(2), axis, x.dtype()),
        mean,
        variance);
  }

  @Override
  public List<@Nullable NDArray> gradient(
      List<NDArray> inputs, List<NDArray> outputs, List<NDArray> outputGradients) {
    var operands =
        new ArrayList<>(
            List.of(inputs.getFirst(), outputs.get(1), outputs.get(2), outputGradients.getFirst()));
    if (inputs.size() > 1) {
      operands.add(inputs.get(1));
    }
    return new ArrayList<@Nullable NDArray>(Ops.applyAll(new Gradient(this), operands));
  }

  NDArray deviation(NDArray variance) {
    return variance.add(epsilon).sqrt();
  }

  private NDArray mean(NDArray x) {
    return Statistics.mean(x, List.of(axis));
  }

  /**
   * Takes (data, mean, variance, result gradient) and perhaps gamma. Gives the gradient of the
   * data, and with gamma those of gamma and beta. Only fast paths read the statistics: they have no
   * gradient, so a higher derivative needs them computed from the data again.
   */
  public record Gradient(LayerNormalization forward) implements CompositeOp {
    @Override
    public String name() {
      return "LayerNormGradient";
    }

    @Override
    public List<TensorType> infer(List<TensorType> inputs) {
      return inputs.size() == 4
          ? inputs.subList(0, 1)
          : List.of(inputs.get(0), inputs.get(4), inputs.get(4));
    }

    @Override
    public List<NDArray> define(List<NDArray> inputs) {
      List<NDArray> standard = forward.define(inputs.subList(0, 1));
      NDArray values = standard.getFirst();
      NDArray deviation = forward.deviation(standard.get(2));
      NDArray dy = inputs.get(3);
      if (inputs.size() == 4) {
        return List.of(ofData(values, deviation, dy));
      }
      NDArray gamma = inputs.get(4);
      int rank = dy.shape().rank();
      List<Integer> others = Shapes.otherAxes(rank, List.of(forward.axis));
      UnaryOperator<NDArray> total =
          terms ->
              Casts.ifNeeded(
                  Views.reshape(Statistics.sum(terms, others), gamma.shape()), gamma.dtype());
      NDArray dValues = Casts.ifNeeded(dy.mul(Views.onAxis(gamma, forward.axis, rank)), dy.dtype());
      return List.of(
          ofData(values, deviation, dValues), total.apply(dy.mul(values)), total.apply(dy));
    }

    private NDArray ofData(NDArray values, NDArray deviation, NDArray dValues) {
      return dValues
          .sub(forward.mean(dValues))
          .sub(values.mul(forward.mean(dValues.mul(values))))
          .div(deviation);
    }
  }
}
