package dev.hadron.internal.ops.detection;

import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.internal.ir.Shapes;
import dev.hadron.internal.ir.TensorType;
import dev.hadron.internal.ir.primitive.HostAlgorithm;
import dev.hadron.internal.ops.Differentiable;
import dev.hadron.internal.ops.Ops;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Takes (data, regions), and gives each bin's weighted mean. It is linear, so its gradient is its
 * transpose.
 */
record RegionMean(RegionGrid grid, TensorType data, boolean isTransposed)
    implements Differentiable {
  private record Sums(RegionMean op, TensorType result) implements HostAlgorithm {
    @Override
    public List<TensorType> infer(List<TensorType> inputs) {
      return List.of(result.with(Shapes.join(Shape.of(1), result.shape())));
    }

    @Override
    public void solve(Problem problem) {
      double[] from = problem.input(0);
      double[] to = problem.output(0);
      op.grid.forEachPixel(
          op.data,
          problem.input(1),
          op.isTransposed
              ? (bin, pixel, weight) -> to[pixel] += weight * from[bin]
              : (bin, pixel, weight) -> to[bin] += weight * from[pixel]);
    }
  }

  @Override
  public List<NDArray> define(List<NDArray> inputs) {
    Shape bins = grid.resultShape(data, inputs.get(1).shape());
    return List.of(
        Ops.apply(
                new Sums(this, isTransposed ? data : data.with(bins)),
                inputs.get(0).expandDims(0),
                inputs.get(1).expandDims(0))
            .squeeze(0));
  }

  @Override
  public List<@Nullable NDArray> gradient(
      List<NDArray> inputs, List<NDArray> outputs, List<NDArray> outputGradients) {
    return Differentiable.gradients(
        Ops.apply(
            new RegionMean(grid, data, !isTransposed), outputGradients.getFirst(), inputs.get(1)));
  }
}
