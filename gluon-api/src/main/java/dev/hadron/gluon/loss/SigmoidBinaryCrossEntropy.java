package dev.hadron.gluon.loss;

import dev.hadron.NDArray;
import dev.hadron.gluon.internal.Targets;
import dev.hadron.internal.ops.array.Casts;
import dev.hadron.internal.ops.array.Views;
import dev.hadron.ops.Nn;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Each sample's mean of {@code -label * log(p) - (1 - label) * log(1 - p)}, where {@code p} is the
 * sigmoid of a score. A label outside 0 to 1 fails the result.
 */
public final class SigmoidBinaryCrossEntropy extends LabeledLoss<SigmoidBinaryCrossEntropy> {
  private record Binary(boolean takesProbabilities) implements Formula {
    @Override
    public NDArray terms(NDArray prediction, List<NDArray> others, int batchAxis) {
      NDArray label = Terms.fractions(Terms.like(prediction, "label", others.getFirst()));
      NDArray positive = label;
      if (others.size() > 1) {
        NDArray weights = Casts.ifNeeded(others.get(1), label.dtype());
        positive = label.mul(Views.broadcast(weights, label.shape()));
      }
      NDArray x = takesProbabilities ? Targets.probabilities(prediction) : prediction;
      NDArray opposite = takesProbabilities ? x.neg().add(1) : x.neg();
      return Terms.timesLog(positive, logProbability(x))
          .add(Terms.timesLog(label.neg().add(1), logProbability(opposite)))
          .neg();
    }

    private NDArray logProbability(NDArray x) {
      return takesProbabilities ? Terms.guardedLog(x) : Nn.softplus(x.neg()).neg();
    }
  }

  private final Binary binary;

  private SigmoidBinaryCrossEntropy(Binary binary, Weighting weighting) {
    super(binary, weighting);
    this.binary = binary;
  }

  /** Returns the loss for scores. */
  public static SigmoidBinaryCrossEntropy of() {
    return new SigmoidBinaryCrossEntropy(new Binary(false), Weighting.PLAIN);
  }

  /** Takes predictions that have been through a sigmoid, which is less accurate near 0 and 1. */
  public SigmoidBinaryCrossEntropy fromProbabilities() {
    return new SigmoidBinaryCrossEntropy(new Binary(true), weighting);
  }

  /**
   * Returns one number for each sample, with a weight on the positive part of each term.
   *
   * @param sampleWeights as for {@link #apply(NDArray, NDArray, NDArray)}, or null for none
   * @param positiveWeights broadcast to the prediction's shape, such as one for each class
   */
  public NDArray apply(
      NDArray prediction, NDArray label, @Nullable NDArray sampleWeights, NDArray positiveWeights) {
    return compute(List.of(prediction, label, positiveWeights), sampleWeights);
  }

  @Override
  SigmoidBinaryCrossEntropy with(Weighting weighting) {
    return new SigmoidBinaryCrossEntropy(binary, weighting);
  }
}
