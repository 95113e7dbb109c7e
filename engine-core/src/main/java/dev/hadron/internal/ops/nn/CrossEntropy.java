package dev.hadron.internal.ops.nn;

import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.internal.ir.Op;
import dev.hadron.internal.ir.Shapes;
import dev.hadron.internal.ir.primitive.Gather;
import dev.hadron.internal.ops.CompositeOp;
import dev.hadron.internal.ops.Ops;
import dev.hadron.internal.ops.array.Casts;
import dev.hadron.internal.ops.array.Views;
import dev.hadron.internal.ops.pointwise.Promotion;
import java.util.List;

/**
 * Takes (scores, labels), and gives each sample's softmax cross-entropy, averaged over any axes but
 * the first and the classes'.
 *
 * @param takesDistributions whether labels have the scores' shape, and are not class numbers
 */
public record CrossEntropy(int classAxis, boolean takesDistributions) implements CompositeOp {
  @Override
  public String name() {
    return "SoftmaxCrossEntropy";
  }

  @Override
  public List<NDArray> define(List<NDArray> inputs) {
    NDArray scores = inputs.get(0);
    NDArray labels = inputs.get(1);
    if (scores.shape().rank() < 2 || Shapes.axis(name(), scores.shape(), classAxis) == 0) {
      throw refuse(
          "scores need an axis for the batch and then one for the classes, but the shape is "
              + scores.shape()
              + " and the class axis "
              + classAxis);
    }
    int axis = Shapes.axis(name(), scores.shape(), classAxis);
    NDArray logs = Casts.widen(scores).logSoftmax(axis);
    if (takesDistributions && !labels.shape().equals(scores.shape())) {
      throw refuse(
          "labels " + labels.shape() + " must have the shape of the scores, " + scores.shape());
    }
    NDArray picked =
        takesDistributions
            ? logs.mul(labels).sumKeepingAxes(axis)
            : Ops.apply(new Gather(axis), logs, alongClasses(this, labels, scores.shape(), axis));
    Shape rest = Shapes.part(picked.shape(), 1, picked.shape().rank());
    NDArray bySample =
        rest.size() == 1
            ? picked.neg().reshape(picked.shape().get(0))
            : picked.reshape(picked.shape().get(0), rest.size()).mean(1).neg();
    return List.of(Casts.ifNeeded(bySample, Promotion.floating(scores.dtype())));
  }

  /** Checks class numbers against the scores, and gives them the class axis, with size 1. */
  static NDArray alongClasses(Op op, NDArray labels, Shape scores, int axis) {
    Shape withAxis = Shapes.with(scores, axis, 1);
    Shape withoutAxis = Shapes.without(scores, List.of(axis));
    if (!labels.shape().equals(withAxis) && !labels.shape().equals(withoutAxis)) {
      throw op.refuse(
          "scores "
              + scores
              + " need one class number each, in labels of shape "
              + withoutAxis
              + ", but the labels have shape "
              + labels.shape());
    }
    return Views.reshape(labels, withAxis);
  }
}
