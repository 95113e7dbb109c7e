package dev.hadron.gluon.loss;

import dev.hadron.NDArray;
import dev.hadron.internal.ops.Ops;
import dev.hadron.internal.ops.nn.CrossEntropy;

/**
 * The negative logarithm of the probability that softmax gives to the right class, averaged over
 * any axes but the batch's and the classes'. Immutable: each setting returns a new loss.
 *
 * <p>Labels are class numbers of any dtype. One that is not a class fails the result.
 */
public final class SoftmaxCrossEntropy implements Loss {
  private final CrossEntropy op;

  private SoftmaxCrossEntropy(CrossEntropy op) {
    this.op = op;
  }

  /** Returns the loss for scores whose last axis holds the classes. */
  public static SoftmaxCrossEntropy of() {
    return new SoftmaxCrossEntropy(new CrossEntropy(-1, false));
  }

  /** Sets the axis that holds the classes. */
  public SoftmaxCrossEntropy axis(int axis) {
    return new SoftmaxCrossEntropy(new CrossEntropy(axis, op.takesDistributions()));
  }

  /** Takes labels that have the scores' shape, with a probability for each class. */
  public SoftmaxCrossEntropy denseLabels() {
    return new SoftmaxCrossEntropy(new CrossEntropy(op.classAxis(), true));
  }

  @Override
  public NDArray apply(NDArray prediction, NDArray label) {
    return Ops.apply(op, prediction, label);
  }
}
