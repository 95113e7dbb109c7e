package dev.hadron.internal.mxnet.nn;

import static dev.hadron.internal.ops.Refusals.require;
import static dev.hadron.internal.ops.Refusals.requireFloating;
import static dev.hadron.internal.ops.Refusals.requireRankAtLeast;

import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.internal.ir.Shapes;
import dev.hadron.internal.mxnet.schema.Invocation;
import dev.hadron.internal.ops.array.Assembly;
import dev.hadron.internal.ops.array.Casts;
import dev.hadron.internal.ops.array.Views;
import dev.hadron.internal.ops.index.Positions;
import dev.hadron.internal.ops.pointwise.Elements;
import dev.hadron.internal.ops.pointwise.Surrogate;

/** {@code SoftmaxOutput}: probabilities, which pass back the gradient of the cross-entropy. */
final class SoftmaxHead {
  private SoftmaxHead() {}

  static NDArray of(Invocation call) {
    requireFloating("the data", call.data());
    requireRankAtLeast("the data", call.data(), 1);
    NDArray x = Casts.widen(call.data());
    NDArray probabilities =
        call.flag("multi_output")
            ? x.softmax(1)
            : call.flag("preserve_shape") ? x.softmax(-1) : LayerOperators.softmaxOfEachSample(x);
    if (call.inputs().size() == 1) {
      return call.likeData(probabilities);
    }
    NDArray label = call.input(1);
    NDArray gradient =
        label.shape().equals(call.shape())
            ? probabilities.sub(label)
            : fromClasses(call, probabilities);
    // MXNet 1.9 documents out_grad as a factor of the head gradient, but multiplies by the output.
    NDArray weighted = call.flag("out_grad") ? gradient.mul(probabilities) : gradient;
    return Surrogate.Rule.REPLACE.of(
        call.likeData(probabilities), call.data(), weighted.mul(call.number("grad_scale")));
  }

  /** Works on (samples, classes, positions). */
  private static NDArray fromClasses(Invocation call, NDArray probabilities) {
    Shape shape = call.shape();
    boolean isMulti = call.flag("multi_output");
    long given = call.input(1).shape().size();
    boolean isBySample = !isMulti && !call.flag("preserve_shape") && given == shape.get(0);
    int classAxis = isMulti || isBySample ? 1 : shape.rank() - 1;
    long samples = Shapes.part(shape, 0, classAxis).size();
    long positions = isMulti ? Shapes.part(shape, 2, shape.rank()).size() : 1;
    long classes = Shapes.part(shape, classAxis, isMulti ? 2 : shape.rank()).size();
    require(
        given == samples * positions,
        "there must be %d labels, one for each distribution",
        samples * positions);

    NDArray labels = Positions.truncated(call.input(1)).reshape(samples, 1, positions);
    NDArray isCounted = labels.ne((long) call.number("ignore_label"));
    double smoothing = isMulti ? 0 : call.number("smooth_alpha");
    NDArray target =
        Elements.keep(
            Assembly.constant(Shapes.SCALAR, 1 - smoothing, probabilities.dtype()),
            labels.eq(NDArray.arange(classes).expandDims(1)),
            smoothing / (double) Math.max(1, classes - 1));
    NDArray error = probabilities.reshape(samples, classes, positions).sub(target);
    NDArray kept = call.flag("use_ignore") ? Elements.keep(error, isCounted, 0) : error;
    return Views.reshape(
        switch (call.choice("normalization")) {
          case "valid" -> kept.div(isCounted.sum().maximum(1));
          case "batch" -> kept.div(samples * positions);
          default -> kept.div(positions);
        },
        shape);
  }
}
