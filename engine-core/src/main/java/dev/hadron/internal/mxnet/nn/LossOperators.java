package dev.hadron.internal.mxnet.nn;

import static dev.hadron.internal.ops.Refusals.require;
import static dev.hadron.internal.ops.Refusals.requireRank;
import static dev.hadron.internal.ops.Refusals.requireRankAtLeast;
import static dev.hadron.internal.ops.Refusals.requireShape;

import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.internal.dispatch.Modes;
import dev.hadron.internal.ir.Shapes;
import dev.hadron.internal.mxnet.schema.Family;
import dev.hadron.internal.mxnet.schema.Invocation;
import dev.hadron.internal.ops.Ops;
import dev.hadron.internal.ops.array.Assembly;
import dev.hadron.internal.ops.array.Casts;
import dev.hadron.internal.ops.array.Views;
import dev.hadron.internal.ops.index.Positions;
import dev.hadron.internal.ops.nn.BatchNormalization;
import dev.hadron.internal.ops.nn.CrossEntropy;
import dev.hadron.internal.ops.pointwise.Elements;
import dev.hadron.internal.ops.pointwise.Surrogate;
import dev.hadron.internal.ops.sequence.CtcLoss;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * Losses, and loss heads: these give a prediction, but pass back the gradient of a loss. Without
 * its label, a head is only that prediction, with its own gradient.
 */
public final class LossOperators {
  private LossOperators() {}

  public static void declare(Family family) {
    family
        .define("SoftmaxOutput", "data", "label?")
        .alias("Softmax")
        .float32("grad_scale", 1)
        .float32("ignore_label", -1)
        .flags("multi_output", "use_ignore", "preserve_shape", "out_grad")
        .choice("normalization", "null", "batch", "valid")
        .float32("smooth_alpha", 0)
        .as(SoftmaxHead::of);
    regression(family, "LinearRegressionOutput", x -> x, error -> error);
    regression(family, "LogisticRegressionOutput", NDArray::sigmoid, error -> error);
    regression(
        family,
        "MAERegressionOutput",
        x -> x,
        error -> error.gt(0).mul(2).sub(1).asType(error.dtype()));
    family
        .define("SVMOutput", "data", "label?")
        .float32("margin", 1)
        .float32("regularization_coefficient", 1)
        .flags("use_linear")
        .as(LossOperators::hinge);
    family
        .define("MakeLoss", "data")
        .float32("grad_scale", 1)
        .float32("valid_thresh", 0)
        .choice("normalization", "null", "batch", "valid")
        .as(LossOperators::makeLoss);
    family
        .define("make_loss", "data")
        .as(call -> Surrogate.Rule.REPLACE.of(call.data(), call.data(), NDArray.scalar(1)));
    family
        .define("IdentityAttachKLSparseReg", "data", "moving_avg")
        .float32("sparseness_target", 0.1)
        .float32("penalty", 0.001)
        .float32("momentum", 0.9)
        .as(LossOperators::sparsityPenalty);
    family
        .define("softmax_cross_entropy", "data", "label")
        .as(
            call -> {
              requireRank("the data", call.data(), 2);
              requireShape("the label", call.input(1), call.shape().get(0));
              return Ops.apply(
                      new CrossEntropy(1, false), call.data(), Positions.truncated(call.input(1)))
                  .sum();
            });
    family
        .define("CTCLoss", "data", "label", "data_lengths?", "label_lengths?")
        .alias("ctc_loss", "_contrib_CTCLoss", "_contrib_ctc_loss")
        .flags("use_data_lengths", "use_label_lengths")
        .choice("blank_label", "first", "last")
        .as(LossOperators::ctc);
  }

  private static void regression(
      Family family, String name, UnaryOperator<NDArray> link, UnaryOperator<NDArray> slope) {
    family
        .define(name, "data", "label?")
        .float32("grad_scale", 1)
        .as(
            call -> {
              NDArray prediction = link.apply(Casts.widen(call.data()));
              if (call.inputs().size() == 1) {
                return call.likeData(prediction);
              }
              NDArray label = call.input(1);
              require(
                  label.shape().size() == call.shape().size()
                      && label.shape().get(0) == call.shape().get(0),
                  "the label must have as many samples and elements as the data");
              NDArray gradient = slope.apply(prediction.sub(Views.reshape(label, call.shape())));
              return Surrogate.Rule.REPLACE.of(
                  call.likeData(prediction),
                  call.data(),
                  gradient.mul(
                      call.number("grad_scale") / (double) Shapes.with(call.shape(), 0, 1).size()));
            });
  }

  /**
   * One against all: the label's score should be above the margin, and every other below its
   * negative.
   */
  private static NDArray hinge(Invocation call) {
    if (call.inputs().size() == 1) {
      return call.data();
    }
    requireRankAtLeast("the data", call.data(), 2);
    NDArray scores = Casts.widen(Views.merge(call.data(), 1, call.shape().rank()));
    require(
        call.input(1).shape().size() == scores.shape().get(0),
        "there must be one label for each sample");
    NDArray side =
        Positions.truncated(call.input(1).reshape(scores.shape().get(0), 1))
            .eq(NDArray.arange(scores.shape().get(1)))
            .mul(-2)
            .add(1);
    NDArray shortfall = scores.mul(side).add(call.number("margin")).relu();
    NDArray gradient =
        (call.flag("use_linear") ? shortfall.sign() : shortfall.mul(2))
            .mul(side)
            .mul(call.number("regularization_coefficient"));
    return Surrogate.Rule.REPLACE.of(
        call.data(), call.data(), Views.reshape(gradient, call.shape()));
  }

  /** All axes but the last count as the batch. */
  private static NDArray makeLoss(Invocation call) {
    NDArray scale = Assembly.constant(Shapes.SCALAR, call.number("grad_scale"), DType.FLOAT64);
    return Surrogate.Rule.REPLACE.of(
        call.data(),
        call.data(),
        switch (call.choice("normalization")) {
          case "batch" -> scale.div(Shapes.part(call.shape(), 0, call.shape().rank() - 1).size());
          case "valid" -> scale.div(call.data().gt(call.number("valid_thresh")).sum().maximum(1));
          default -> scale;
        });
  }

  private static NDArray sparsityPenalty(Invocation call) {
    requireRankAtLeast("the data", call.data(), 2);
    NDArray average = call.input(1).detach();
    NDArray ofBatch = Views.merge(call.data(), 1, call.shape().rank()).mean(0);
    requireShape("moving_avg", average, ofBatch.shape());
    if (Modes.current().isTraining()) {
      BatchNormalization.track(List.of(average), List.of(ofBatch), call.number("momentum"));
    }
    double target = call.number("sparseness_target");
    NDArray slope =
        Elements.map(
            average,
            mean ->
                mean.constant(1 - target)
                    .div(mean.neg().add(1))
                    .sub(mean.constant(target).div(mean))
                    .mul(call.number("penalty")));
    return Surrogate.Rule.ADD.of(
        call.data(), call.data(), Views.reshape(slope, Shapes.with(call.shape(), 0, 1)));
  }

  /**
   * Without lengths, a label ends at its first padding: 0 if the blank is first, and -1 if it is
   * last.
   */
  private static NDArray ctc(Invocation call) {
    boolean hasDataLengths = call.flag("use_data_lengths");
    boolean hasLabelLengths = call.flag("use_label_lengths");
    List<NDArray> inputs = call.inputs(2 + (hasDataLengths ? 1 : 0) + (hasLabelLengths ? 1 : 0));
    requireRank("the data", call.data(), 3);
    requireRank("the label", inputs.get(1), 2);
    boolean isBlankFirst = call.is("blank_label", "first");
    NDArray labels = Positions.truncated(inputs.get(1));
    NDArray dataLengths =
        hasDataLengths
            ? inputs.get(2)
            : Assembly.constant(
                Shape.of(call.shape().get(1)), (double) call.shape().get(0), DType.INT64);
    NDArray labelLengths =
        hasLabelLengths
            ? inputs.getLast()
            : labels.eq(isBlankFirst ? 0 : -1).cumsum(1).eq(0).sum(1);
    return Ops.apply(
        new CtcLoss(isBlankFirst ? 0 : call.shape().get(2) - 1),
        call.data(),
        labels,
        dataLengths,
        labelLengths);
  }
}
