package dev.hadron.gluon.data;

import dev.hadron.gluon.internal.Require;
import java.util.random.RandomGenerator;

/** Draws with replacement, by searching the running total of the weights. */
final class WeightedSampler implements Sampler {
  private static final String NAME = "Sampler.weighted";

  private final double[] totals;
  private final int count;

  WeightedSampler(double[] weights, int count) {
    this.count = Require.atLeast(NAME, "number of samples", count, 1);
    totals = new double[weights.length];
    double total = 0;
    for (int i = 0; i < weights.length; i++) {
      total += Require.atLeast(NAME, "weight of sample " + i, weights[i], 0);
      totals[i] = total;
    }
    Require.positive(NAME, "sum of the weights", total);
  }

  @Override
  public int count(int size) {
    if (size != totals.length) {
      throw new IllegalArgumentException(
          "%s: there are %d weights for %d samples".formatted(NAME, totals.length, size));
    }
    return count;
  }

  @Override
  public int[] order(int size, RandomGenerator random) {
    return random.doubles(count(size), 0, totals[size - 1]).mapToInt(this::firstAbove).toArray();
  }

  /** Unlike {@code Arrays.binarySearch}, never lands on a sample of weight 0. */
  private int firstAbove(double value) {
    int low = 0;
    for (int high = totals.length - 1; low < high; ) {
      int middle = (low + high) >>> 1;
      if (totals[middle] > value) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }
}
