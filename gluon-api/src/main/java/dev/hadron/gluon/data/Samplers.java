package dev.hadron.gluon.data;

import java.util.function.IntUnaryOperator;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/** Ways to order indices. */
final class Samplers {
  static final Sampler SEQUENTIAL = (size, _) -> IntStream.range(0, size).toArray();

  private Samplers() {}

  static int[] permutation(int size, RandomGenerator random) {
    int[] order = IntStream.range(0, size).toArray();
    for (int i = size - 1; i > 0; i--) {
      int other = random.nextInt(i + 1);
      int sample = order[i];
      order[i] = order[other];
      order[other] = sample;
    }
    return order;
  }

  /** Indices with equal keys keep their order. */
  static int[] sortedBy(int[] indices, IntUnaryOperator key) {
    return IntStream.range(0, indices.length)
        .mapToLong(place -> (long) key.applyAsInt(indices[place]) << Integer.SIZE | place)
        .sorted()
        .mapToInt(keyAndPlace -> indices[(int) keyAndPlace])
        .toArray();
  }
}
