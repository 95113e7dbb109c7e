package dev.hadron.gluon.data;

import java.util.Arrays;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** How a pass is cut into batches. {@code bucketOf} gives a sample's bucket, if there are any. */
record Batching(
    Sampler sampler, int batchSize, boolean dropsLast, @Nullable IntUnaryOperator bucketOf) {
  int count(int samples) {
    int taken = sampler.count(samples);
    return dropsLast ? taken / batchSize : Math.ceilDiv(taken, batchSize);
  }

  /** Returns the indices of each batch of one pass, by its number. */
  IntFunction<int[]> cut(int samples, RandomGenerator random) {
    int count = count(samples);
    int[] drawn = draw(samples, random);
    // Dropped before sorting, or the longest samples would always be the ones left out.
    int[] kept = Arrays.copyOf(drawn, dropsLast ? count * batchSize : drawn.length);
    if (bucketOf == null) {
      return number -> batch(kept, number);
    }
    int[] sorted = Samplers.sortedBy(kept, bucketOf);
    int[] turns =
        (sampler.equals(Samplers.SEQUENTIAL) ? sampler : Sampler.random()).order(count, random);
    return number -> batch(sorted, turns[number]);
  }

  private int[] draw(int samples, RandomGenerator random) {
    int[] order = sampler.order(samples, random);
    if (order.length != sampler.count(samples)) {
      throw new IllegalArgumentException(
          "the sampler gave %d indices, but its count is %d. Override Sampler.count."
              .formatted(order.length, sampler.count(samples)));
    }
    Indices.require(samples, order);
    return order;
  }

  private int[] batch(int[] order, int number) {
    int start = number * batchSize;
    return Arrays.copyOfRange(order, start, start + Math.min(batchSize, order.length - start));
  }
}
