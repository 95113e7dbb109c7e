package dev.hadron.gluon.loss;

import static dev.hadron.internal.ops.Refusals.require;
import static dev.hadron.internal.ops.Refusals.requireRank;

import dev.hadron.NDArray;
import dev.hadron.gluon.internal.Require;
import dev.hadron.ops.Linalg;
import java.util.List;

/**
 * Smoothed deep metric learning. It takes two batches of vectors, in which equal positions belong
 * together. A sample's loss is the divergence of the softmax of its negated squared distances to
 * all of the second batch from a smoothed choice of its partner.
 */
public final class SdmlLoss extends LabeledLoss<SdmlLoss> {
  private record Retrieval(double smoothing) implements Formula {
    @Override
    public NDArray terms(NDArray first, List<NDArray> others, int batchAxis) {
      requireRank("the first batch", first, 2);
      long count = first.shape().get(batchAxis);
      require(count >= 2, "a batch needs at least 2 samples to compare, but has %d", count);
      NDArray queries = first.moveAxis(batchAxis, 0);
      NDArray keys = Terms.like(first, "second batch", others.getFirst()).moveAxis(batchAxis, 0);
      NDArray isPartner = Linalg.eye(count, first.dtype());
      double stranger = smoothing / (count - 1);
      NDArray target = isPartner.mul(1 - smoothing - stranger).add(stranger);
      return Terms.divergence(target, closeness(queries, keys).logSoftmax(1))
          .moveAxis(0, batchAxis);
    }

    /**
     * Negated squared distances, but for a constant in each row, which softmax ignores. Centring
     * keeps them from cancelling when the vectors lie far from the origin.
     */
    private static NDArray closeness(NDArray queries, NDArray keys) {
      NDArray centre = keys.meanKeepingAxes(0).detach();
      NDArray centred = keys.sub(centre);
      return queries.sub(centre).matmul(centred.transpose()).mul(2).sub(centred.square().sum(1));
    }

    @Override
    public boolean isSummed() {
      return true;
    }
  }

  private final Retrieval retrieval;

  private SdmlLoss(Retrieval retrieval, Weighting weighting) {
    super(retrieval, weighting);
    this.retrieval = retrieval;
  }

  /** Returns the loss with a smoothing of 0.3. */
  public static SdmlLoss of() {
    return new SdmlLoss(new Retrieval(0.3), Weighting.PLAIN);
  }

  /** Sets the share of the target that is spread over the samples other than the partner. */
  public SdmlLoss smoothing(double share) {
    return new SdmlLoss(new Retrieval(Require.fraction("SdmlLoss", "smoothing", share)), weighting);
  }

  @Override
  SdmlLoss with(Weighting weighting) {
    return new SdmlLoss(retrieval, weighting);
  }
}
