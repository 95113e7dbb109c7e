package dev.hadron.gluon.loss;

import dev.hadron.NDArray;
import java.util.List;
import java.util.OptionalInt;

/**
 * The Kullback-Leibler divergence: each sample's sum of {@code label * (log(label) - prediction)}.
 * Predictions are logarithms of probabilities, and labels are probabilities.
 */
public final class KlDivergence extends LabeledLoss<KlDivergence> {
  private record Divergence(OptionalInt softmaxAxis) implements Formula {
    @Override
    public NDArray terms(NDArray prediction, List<NDArray> others, int batchAxis) {
      NDArray label = Terms.fractions(Terms.like(prediction, "label", others.getFirst()));
      if (softmaxAxis.isEmpty()) {
        return Terms.divergence(label, prediction);
      }
      int axis = Terms.classAxis("KlDivergence", prediction, softmaxAxis.getAsInt(), batchAxis);
      return Terms.divergence(label, prediction.logSoftmax(axis));
    }

    @Override
    public boolean isSummed() {
      return true;
    }
  }

  private final Divergence divergence;

  private KlDivergence(Divergence divergence, Weighting weighting) {
    super(divergence, weighting);
    this.divergence = divergence;
  }

  /** Returns the loss for logarithms of probabilities. */
  public static KlDivergence of() {
    return new KlDivergence(new Divergence(OptionalInt.empty()), Weighting.PLAIN);
  }

  /** Takes scores, and applies a log-softmax along the axis that holds the classes. */
  public KlDivergence fromScores(int axis) {
    return new KlDivergence(new Divergence(OptionalInt.of(axis)), weighting);
  }

  @Override
  KlDivergence with(Weighting weighting) {
    return new KlDivergence(divergence, weighting);
  }
}
