package dev.hadron.gluon.data;

import static java.util.Objects.requireNonNull;

import dev.hadron.NDArray;
import dev.hadron.Scope;
import dev.hadron.gluon.internal.Require;
import java.util.Arrays;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * Samples that can be fetched in any order, by several threads at once. Each has the same number of
 * arrays. A derived dataset copies nothing, and calls its functions on every fetch.
 */
public interface Dataset {
  /** Two parts of a dataset that share no sample. */
  record Split(Dataset train, Dataset test) {}

  /** Returns the number of samples. */
  int size();

  /** Returns these samples. A loader calls this in a scope, so temporaries need no closing. */
  Batch get(int... indices);

  /** Returns one sample, without a batch's axis. A CSR batch gives a row-sparse vector. */
  default Sample sample(int index) {
    return Scope.call(
        () -> new Sample(get(index).arrays().stream().map(Stacking::onlyRow).toList()));
  }

  /** Returns a dataset that goes through a function, a batch at a time. */
  default Dataset map(UnaryOperator<Batch> function) {
    requireNonNull(function, "function");
    return new BatchDataset(size(), indices -> function.apply(get(indices)));
  }

  /** Returns a dataset whose data goes through a function, a batch at a time. */
  default Dataset mapData(UnaryOperator<NDArray> transform) {
    requireNonNull(transform, "transform");
    return map(batch -> batch.with(0, transform.apply(batch.data())));
  }

  /** Returns a dataset that goes through a function, a sample at a time. */
  default Dataset transform(UnaryOperator<Sample> function) {
    return SampleDataset.over(this).transform(function);
  }

  /** Returns a dataset whose data goes through a function, a sample at a time. */
  default Dataset transformData(UnaryOperator<NDArray> function) {
    requireNonNull(function, "function");
    return transform(sample -> sample.with(0, function.apply(sample.data())));
  }

  /**
   * Lets one of each sample's arrays differ in the length of its first axis. A batch fills each up
   * to the longest with {@code value}, and has their {@linkplain Batch#lengths lengths}. Call it
   * for each such array, and before {@link #map}.
   */
  default Dataset padded(int array, double value) {
    return padded(array, value, 1);
  }

  /** Pads to a multiple of a length, so that a network meets few shapes. */
  default Dataset padded(int array, double value, int multiple) {
    return SampleDataset.over(this).padded(array, value, multiple);
  }

  /** Returns these samples, in this order. */
  default Dataset subset(int... indices) {
    int[] chosen = indices.clone();
    Indices.require(size(), chosen);
    return new BatchDataset(
        chosen.length, wanted -> get(Arrays.stream(wanted).map(i -> chosen[i]).toArray()));
  }

  /** Returns the first {@code count} samples, or all if there are fewer. */
  default Dataset take(int count) {
    Require.atLeast("Dataset.take", "number of samples", count, 0);
    return subset(IntStream.range(0, Math.min(count, size())).toArray());
  }

  /** Fetches every sample now, and returns those that pass a test. */
  default Dataset filter(Predicate<Sample> test) {
    return subset(
        IntStream.range(0, size()).filter(i -> Scope.call(() -> test.test(sample(i)))).toArray());
  }

  /**
   * Sets a random fraction of the samples aside for testing. The same seed gives the same parts.
   */
  default Split split(double testFraction, long seed) {
    int held =
        (int) Math.round(size() * Require.fraction("Dataset.split", "test fraction", testFraction));
    int[] order = Samplers.permutation(size(), new SplittableRandom(seed));
    return new Split(
        subset(Arrays.stream(order).skip(held).sorted().toArray()),
        subset(Arrays.stream(order).limit(held).sorted().toArray()));
  }

  /** Returns this dataset's samples and then another's. Pad the result, not the parts. */
  default Dataset concat(Dataset other) {
    int first = size();
    return of(
        Math.addExact(first, other.size()), i -> i < first ? sample(i) : other.sample(i - first));
  }

  /**
   * Returns the samples along the first axis of some arrays, such as data and labels, which must
   * stay open while it is used.
   */
  static Dataset of(NDArray... arrays) {
    return new ArrayDataset(Batch.of(arrays));
  }

  /**
   * Returns the samples that a function makes from their indices. Several threads call it at once,
   * each in a scope.
   */
  static Dataset of(int size, IntFunction<Sample> sampleAt) {
    return new SampleDataset(
        Require.atLeast("Dataset", "size", size, 0),
        requireNonNull(sampleAt, "sampleAt"),
        Map.of());
  }
}
