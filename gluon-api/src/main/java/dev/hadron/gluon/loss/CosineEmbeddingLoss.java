package dev.hadron.gluon.loss;

import static dev.hadron.internal.ops.Refusals.require;
import static java.util.Objects.requireNonNull;

import dev.hadron.NDArray;
import dev.hadron.NDArrays;
import dev.hadron.gluon.internal.Targets;
import dev.hadron.internal.ops.array.Casts;
import java.util.List;

/**
 * For two vectors on the last axis, {@code 1 - cos} if their label is 1, and {@code max(0, cos -
 * margin)} if it is -1.
 */
public final class CosineEmbeddingLoss extends WeightedLoss<CosineEmbeddingLoss> {
  /** Keeps the cosine of a zero vector, and its gradient, finite. */
  private static final double LEAST_SQUARED_LENGTH = 1e-12;

  private record Cosine(double margin) implements Formula {
    @Override
    public NDArray terms(NDArray first, List<NDArray> others, int batchAxis) {
      require(
          batchAxis < first.shape().rank() - 1, "the vectors need a last axis after the batch's");
      NDArray second = Terms.like(first, "second input", others.get(0));
      NDArray cosine = unit(first).mul(unit(second)).sumKeepingAxes(-1);
      NDArray label = Targets.alongClasses(first, first.shape().rank() - 1, others.get(1));
      NDArray isAlike = Terms.twoClasses(Casts.ifNeeded(label, first.dtype()), -1).gt(0);
      return NDArrays.where(isAlike, cosine.neg().add(1), cosine.sub(margin).relu());
    }

    private static NDArray unit(NDArray x) {
      return x.div(x.square().sumKeepingAxes(-1).maximum(LEAST_SQUARED_LENGTH).sqrt());
    }
  }

  private final Cosine cosine;

  private CosineEmbeddingLoss(Cosine cosine, Weighting weighting) {
    super(cosine, weighting);
    this.cosine = cosine;
  }

  /** Returns the loss with a margin of 0. */
  public static CosineEmbeddingLoss of() {
    return new CosineEmbeddingLoss(new Cosine(0), Weighting.PLAIN);
  }

  /** Sets the cosine, from -1 to 1, up to which vectors that should differ cost nothing. */
  public CosineEmbeddingLoss margin(double margin) {
    require(
        Math.abs(margin) <= 1,
        "CosineEmbeddingLoss: the margin must be from -1 to 1, but it is %s",
        margin);
    return new CosineEmbeddingLoss(new Cosine(margin), weighting);
  }

  /** Returns one number for each sample. */
  public NDArray apply(NDArray first, NDArray second, NDArray label) {
    return compute(List.of(first, second, label), null);
  }

  /** Returns one number for each sample, times its weight. */
  public NDArray apply(NDArray first, NDArray second, NDArray label, NDArray sampleWeights) {
    return compute(List.of(first, second, label), requireNonNull(sampleWeights, "sampleWeights"));
  }

  @Override
  CosineEmbeddingLoss with(Weighting weighting) {
    return new CosineEmbeddingLoss(cosine, weighting);
  }
}
