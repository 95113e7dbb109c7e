package dev.hadron.gluon.data;

import static java.util.Objects.requireNonNull;

import dev.hadron.Scope;
import dev.hadron.gluon.data.Stacking.Padding;
import dev.hadron.gluon.internal.Require;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;

/** A dataset that is made a sample at a time. What derives from it keeps its padding. */
record SampleDataset(int size, IntFunction<Sample> sampleAt, Map<Integer, Padding> paddings)
    implements Dataset {
  static SampleDataset over(Dataset source) {
    return new SampleDataset(source.size(), source::sample, Map.of());
  }

  @Override
  public Sample sample(int index) {
    Indices.require(size, index);
    return Scope.call(() -> sampleAt.apply(index));
  }

  @Override
  public Batch get(int... indices) {
    Require.atLeast("Dataset.get", "number of samples", indices.length, 1);
    return Scope.call(
        () ->
            new Stacking(indices, Arrays.stream(indices).mapToObj(this::sample).toList())
                .batch(paddings));
  }

  @Override
  public Dataset transform(UnaryOperator<Sample> function) {
    requireNonNull(function, "function");
    return new SampleDataset(size, index -> function.apply(sampleAt.apply(index)), paddings);
  }

  @Override
  public Dataset padded(int array, double value, int multiple) {
    var more = new HashMap<>(paddings);
    more.put(
        Require.atLeast("Dataset.padded", "number of the array", array, 0),
        new Padding(value, Require.atLeast("Dataset.padded", "multiple", multiple, 1)));
    return new SampleDataset(size, sampleAt, more);
  }

  @Override
  public Dataset subset(int... indices) {
    int[] chosen = indices.clone();
    Indices.require(size, chosen);
    return new SampleDataset(chosen.length, index -> sampleAt.apply(chosen[index]), paddings);
  }
}
