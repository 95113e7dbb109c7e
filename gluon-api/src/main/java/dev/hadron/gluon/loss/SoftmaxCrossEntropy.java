package dev.hadron.gluon.loss;

import static dev.hadron.internal.ops.Refusals.require;
import static dev.hadron.internal.ops.Refusals.requireShape;

import dev.hadron.NDArray;
import dev.hadron.gluon.internal.Require;
import dev.hadron.gluon.internal.Targets;
import dev.hadron.internal.ir.Shapes;
import dev.hadron.internal.ops.array.Casts;
import dev.hadron.internal.ops.pointwise.Elements;
import java.util.List;
import java.util.OptionalLong;

/**
 * The negative logarithm of the probability that softmax gives to the right class, averaged over
 * any axes but the batch's and the classes'.
 *
 * <p>Labels are class numbers of any dtype. One that is not a class fails the result.
 */
public final class SoftmaxCrossEntropy extends LabeledLoss<SoftmaxCrossEntropy> {
  private static final String NAME = "SoftmaxCrossEntropy";

  private record Entropy(
      int axis, boolean takesLogs, boolean isDense, double smoothing, OptionalLong ignored)
      implements Formula {
    Entropy {
      require(
          !isDense || ignored.isEmpty(),
          "%s: dense labels have no class number to ignore. Mask them with sample weights.",
          NAME);
    }

    @Override
    public NDArray terms(NDArray scores, List<NDArray> others, int batchAxis) {
      int along = Terms.classAxis(NAME, scores, axis, batchAxis);
      if (isDense) {
        requireShape("dense labels", others.getFirst(), scores.shape());
        return surprise(scores, along, Casts.ifNeeded(others.getFirst(), scores.dtype()));
      }
      NDArray labels = Targets.alongClasses(scores, along, others.getFirst());
      if (ignored.isEmpty()) {
        return surprise(scores, along, labels);
      }
      NDArray isCounted = Targets.counted(labels, ignored.getAsLong());
      // The scores of padding may be NaN, which would spread through the gradient.
      NDArray terms =
          surprise(Elements.keep(scores, isCounted, 0), along, Elements.keep(labels, isCounted, 0));
      NDArray counts = Terms.sumOfEachSample(isCounted.asType(scores.dtype()), batchAxis);
      long positions = Shapes.with(labels.shape(), batchAxis, 1).size();
      return Elements.keep(terms, isCounted, 0).div(counts.maximum(1)).mul(positions);
    }

    private NDArray surprise(NDArray scores, int along, NDArray labels) {
      NDArray logs = takesLogs ? scores : scores.logSoftmax(along);
      NDArray own =
          isDense
              ? Terms.timesLog(labels, logs).sumKeepingAxes(along)
              : Targets.pick(logs, along, labels);
      return smoothing == 0
          ? own.neg()
          : own.mul(smoothing - 1).sub(logs.meanKeepingAxes(along).mul(smoothing));
    }
  }

  private final Entropy now;

  private SoftmaxCrossEntropy(Entropy entropy, Weighting weighting) {
    super(entropy, weighting);
    this.now = entropy;
  }

  /** Returns the loss for scores whose last axis holds the classes. */
  public static SoftmaxCrossEntropy of() {
    return new SoftmaxCrossEntropy(
        new Entropy(-1, false, false, 0, OptionalLong.empty()), Weighting.PLAIN);
  }

  /** Sets the axis that holds the classes. */
  public SoftmaxCrossEntropy axis(int axis) {
    return with(new Entropy(axis, now.takesLogs, now.isDense, now.smoothing, now.ignored));
  }

  /** Takes predictions that have been through a log-softmax. */
  public SoftmaxCrossEntropy fromLogProbabilities() {
    return with(new Entropy(now.axis, true, now.isDense, now.smoothing, now.ignored));
  }

  /** Takes labels that have the scores' shape, with a probability for each class. */
  public SoftmaxCrossEntropy denseLabels() {
    return with(new Entropy(now.axis, now.takesLogs, true, now.smoothing, now.ignored));
  }

  /** Spreads this share of each label evenly over all classes, its own included. */
  public SoftmaxCrossEntropy labelSmoothing(double share) {
    Require.fraction(NAME, "label smoothing", share);
    return with(new Entropy(now.axis, now.takesLogs, now.isDense, share, now.ignored));
  }

  /**
   * Leaves out the positions that have this label, such as padding. A sample's loss is the mean
   * over its other positions, or 0 if it has none.
   */
  public SoftmaxCrossEntropy ignoreLabel(long label) {
    return with(
        new Entropy(now.axis, now.takesLogs, now.isDense, now.smoothing, OptionalLong.of(label)));
  }

  private SoftmaxCrossEntropy with(Entropy entropy) {
    return new SoftmaxCrossEntropy(entropy, weighting);
  }

  @Override
  SoftmaxCrossEntropy with(Weighting weighting) {
    return new SoftmaxCrossEntropy(now, weighting);
  }
}
