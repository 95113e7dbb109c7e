package dev.hadron.gluon;

import static dev.hadron.internal.ops.Refusals.require;

import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.NDArrays;
import dev.hadron.Scope;
import dev.hadron.Shape;
import dev.hadron.internal.ir.Shapes;
import dev.hadron.ops.Linalg;
import dev.hadron.ops.Sampling;
import java.util.stream.LongStream;

/** First values that depend on their position, or on each other. */
final class StructuredWeights {
  private static final int LSTM_GATES = 4;

  private StructuredWeights() {}

  static NDArray orthogonal(Shape shape, double scale) {
    requireFit(shape.rank() >= 2, "orthogonal", "a weight needs at least two axes", shape);
    long rows = shape.get(0);
    long columns = Shapes.part(shape, 1, shape.rank()).size();
    return Scope.call(
        () -> {
          Shape tall = Shape.of(Math.max(rows, columns), Math.min(rows, columns));
          Linalg.Qr qr = Linalg.qr(Sampling.normal(0, 1, tall));
          // The factorization prefers some signs. Undoing that makes all matrices equally likely.
          NDArray q = NDArrays.where(Linalg.diagonal(qr.r(), 0).lt(0), qr.q().neg(), qr.q());
          return (rows < columns ? q.transpose() : q).reshape(shape.toArray()).mul(scale);
        });
  }

  static NDArray bilinear(Shape shape) {
    requireFit(shape.rank() == 4, "bilinear", "a weight needs four axes", shape);
    return Scope.call(
        () ->
            tent(shape.get(2))
                .expandDims(1)
                .mul(tent(shape.get(3)))
                .broadcastTo(shape.toArray())
                .copy());
  }

  /** The centre is where MXNet and Caffe put it, which for some sizes is off the middle. */
  private static NDArray tent(long size) {
    long factor = Math.ceilDiv(size, 2);
    double centre = factor - 0.5 - (factor % 2) / 2.0;
    return NDArray.of(
            LongStream.range(0, size).mapToDouble(i -> 1 - Math.abs(i - centre) / factor).toArray())
        .asType(DType.FLOAT32);
  }

  static NDArray lstmBias(Shape shape, double forgetBias) {
    requireFit(
        shape.rank() == 1 && shape.get(0) % LSTM_GATES == 0,
        "lstmBias",
        "a bias must be a vector of four equal parts",
        shape);
    long units = shape.get(0) / LSTM_GATES;
    try (NDArray gate = NDArray.full(Shape.of(units), forgetBias, DType.FLOAT32)) {
      return gate.pad(0, units, 2 * units, 0);
    }
  }

  static void requireFit(boolean fits, String initializer, String rule, Shape shape) {
    require(
        fits,
        "Initializer.%s: %s, but its shape is %s. Give that parameter an initializer of its own.",
        initializer,
        rule,
        shape);
  }
}
