package dev.hadron.gluon.loss;

import static java.util.Objects.requireNonNull;

import dev.hadron.NDArray;
import java.util.List;

/** Each sample's {@code max(0, |anchor - positive|² - |anchor - negative|² + margin)}. */
public final class TripletLoss extends WeightedLoss<TripletLoss> {
  private record Triplet(double margin) implements Formula {
    @Override
    public NDArray terms(NDArray anchor, List<NDArray> others, int batchAxis) {
      NDArray toPositive = anchor.sub(Terms.like(anchor, "positive", others.get(0))).square();
      NDArray toNegative = anchor.sub(Terms.like(anchor, "negative", others.get(1))).square();
      return Terms.sumOfEachSample(toPositive.sub(toNegative), batchAxis).add(margin).relu();
    }
  }

  private final Triplet triplet;

  private TripletLoss(Triplet triplet, Weighting weighting) {
    super(triplet, weighting);
    this.triplet = triplet;
  }

  /** Returns the loss with a margin of 1. */
  public static TripletLoss of() {
    return new TripletLoss(new Triplet(1), Weighting.PLAIN);
  }

  /** Sets by how much the negative's squared distance should exceed the positive's. */
  public TripletLoss margin(double margin) {
    return new TripletLoss(new Triplet(Terms.margin("TripletLoss", margin)), weighting);
  }

  /** Returns one number for each sample. */
  public NDArray apply(NDArray anchor, NDArray positive, NDArray negative) {
    return compute(List.of(anchor, positive, negative), null);
  }

  /** Returns one number for each sample, times its weight. */
  public NDArray apply(NDArray anchor, NDArray positive, NDArray negative, NDArray sampleWeights) {
    return compute(
        List.of(anchor, positive, negative), requireNonNull(sampleWeights, "sampleWeights"));
  }

  @Override
  TripletLoss with(Weighting weighting) {
    return new TripletLoss(triplet, weighting);
  }
}
