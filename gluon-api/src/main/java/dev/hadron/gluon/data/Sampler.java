package dev.hadron.gluon.data;

import dev.hadron.gluon.internal.Require;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/** Chooses the samples of a pass, and their order. */
@FunctionalInterface
public interface Sampler {
  /**
   * Returns the indices of one pass over a dataset of {@code size} samples. A pass can be repeated
   * and resumed only if they depend on nothing but the arguments.
   */
  int[] order(int size, RandomGenerator random);

  /** Returns how many indices every pass has; by default, as many as the dataset has samples. */
  default int count(int size) {
    return size;
  }

  /** Takes each sample once, in order. */
  static Sampler sequential() {
    return Samplers.SEQUENTIAL;
  }

  /** Takes each sample once, in a new random order each pass. */
  static Sampler random() {
    return (size, random) -> Samplers.permutation(size, random);
  }

  /** Takes samples 0, {@code step}, 2 {@code step} and so on, then those from 1, and so on. */
  static Sampler interval(int step) {
    Require.atLeast("Sampler.interval", "step", step, 1);
    return (size, _) -> Samplers.sortedBy(IntStream.range(0, size).toArray(), i -> i % step);
  }

  /** Draws {@code count} samples with replacement, each in proportion to its weight. */
  static Sampler weighted(double[] weights, int count) {
    return new WeightedSampler(weights, count);
  }
}
