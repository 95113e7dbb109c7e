package dev.hadron.gluon.data.vision;

import dev.hadron.NDArray;
import dev.hadron.Scope;
import dev.hadron.Shape;
import dev.hadron.internal.ops.Placement;
import dev.hadron.ops.Images;
import java.util.function.DoubleSupplier;
import java.util.stream.DoubleStream;

/** Turns tensors about their centres. The angles are data, so all share one plan. */
final class Rotation {
  private Rotation() {}

  static NDArray apply(NDArray tensor, DoubleSupplier degrees, Transforms.Zoom zoom) {
    Shape shape = tensor.shape();
    if (shape.rank() < 3 || shape.rank() > 4 || !tensor.dtype().isFloating()) {
      throw new IllegalArgumentException(
          "a rotation needs a floating-point (channels, height, width) or a batch of them, as"
              + " toTensor gives, but has "
              + tensor.dtype()
              + " "
              + shape);
    }
    int width = Math.toIntExact(shape.get(-1));
    int height = Math.toIntExact(shape.get(-2));
    return Scope.call(
        () -> {
          NDArray batch = shape.rank() == 3 ? tensor.expandDims(0) : tensor;
          long count = batch.shape().get(0);
          double[] matrices =
              DoubleStream.generate(degrees)
                  .limit(count)
                  .flatMap(angle -> matrix(Math.toRadians(angle), width, height, zoom))
                  .toArray();
          NDArray transforms =
              Placement.on(
                  tensor.context(), NDArray.of(matrices, count, 2, 3).asType(tensor.dtype()));
          return Images.sample(batch, Images.affineGrid(transforms, height, width))
              .reshape(shape.toArray());
        });
  }

  /** The grid runs from -1 to 1 along both axes, so the sines carry the proportions. */
  private static DoubleStream matrix(
      double angle, double width, double height, Transforms.Zoom zoom) {
    double cos = Math.cos(angle);
    double sin = Math.sin(angle);
    double growth = Math.abs(cos) + Math.abs(sin) * Math.max(height / width, width / height);
    double scale =
        switch (zoom) {
          case NONE -> 1;
          case IN -> 1 / growth;
          case OUT -> growth;
        };
    double aspect = Math.max(1, height - 1) / Math.max(1, width - 1);
    return DoubleStream.of(cos, -sin * aspect, 0, sin / aspect, cos, 0).map(value -> value * scale);
  }
}
