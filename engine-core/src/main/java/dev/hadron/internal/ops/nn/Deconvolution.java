package dev.hadron.internal.ops.nn;

import static dev.hadron.internal.ops.Refusals.requireShape;

import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.internal.ir.Shapes;
import dev.hadron.internal.ir.primitive.Window;
import dev.hadron.internal.ops.CompositeOp;
import dev.hadron.internal.ops.Handles;
import dev.hadron.internal.ops.Ops;
import dev.hadron.internal.ops.array.Casts;
import java.util.List;

/**
 * The transpose of a convolution: takes data (N, C, ...), weights (C, O / groups, ...) and perhaps
 * a bias.
 *
 * @param extra how much is added at the end of each spatial axis, to choose among the sizes that
 *     the convolution maps to the data's
 */
public record Deconvolution(Convolution forward, List<Integer> extra) implements CompositeOp {
  public Deconvolution {
    extra = List.copyOf(extra);
  }

  @Override
  public List<NDArray> define(List<NDArray> inputs) {
    NDArray x = inputs.get(0);
    NDArray weight = inputs.get(1);
    Sliding sliding = forward.sliding();
    Window window = sliding.window();
    sliding.requireData(this, Handles.type(x));
    long channels = x.shape().get(1);
    if (weight.dtype() != x.dtype()
        || weight.shape().rank() != x.shape().rank()
        || channels % forward.groups() != 0
        || !weight
            .shape()
            .equals(Shapes.join(Shape.of(channels, weight.shape().get(1)), window.shape()))) {
      throw refuse(
          "data "
              + Handles.type(x)
              + " in "
              + forward.groups()
              + " groups needs a weight of that dtype, with "
              + channels
              + " rows and a window of "
              + window.shape()
              + ", but it is "
              + Handles.type(weight));
    }
    Shape result = resultShape(x.shape(), weight.shape().get(1) * forward.groups());
    NDArray y = Ops.apply(new Convolution.DataGradient(forward, result), x, weight);
    if (inputs.size() == 2) {
      return List.of(y);
    }
    requireShape(name() + ": the bias", inputs.get(2), result.get(1));
    return List.of(y.add(Parameters.perChannel(Casts.ifNeeded(inputs.get(2), y.dtype()), result)));
  }

  private Shape resultShape(Shape data, long channels) {
    Window window = forward.sliding().window();
    long[] sizes = Shapes.with(data, 1, channels).toArray();
    for (int i = 0; i < window.rank(); i++) {
      sizes[2 + i] =
          (data.get(2 + i) - 1) * window.stride().get(i)
              + window.extent(i)
              - 2L * forward.sliding().padding().get(i)
              + extra.get(i);
      if (sizes[2 + i] < 1 || data.get(2 + i) < 1) {
        throw refuse(
            "nothing is left of axis "
                + (2 + i)
                + " of "
                + data
                + " with padding "
                + forward.sliding().padding());
      }
      if (extra.get(i) < 0 || extra.get(i) >= window.stride().get(i)) {
        throw refuse(
            "the adjustment "
                + extra
                + " must be at least 0, and below the stride "
                + window.stride());
      }
    }
    return Shape.of(sizes);
  }
}
