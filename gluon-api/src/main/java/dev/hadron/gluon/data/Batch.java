package dev.hadron.gluon.data;

import static dev.hadron.internal.ops.Refusals.require;
import static java.util.Objects.requireNonNull;

import dev.hadron.Context;
import dev.hadron.NDArray;
import dev.hadron.Scope;
import dev.hadron.Shape;
import dev.hadron.internal.ops.Handles;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The arrays of some samples, each with the samples along its first axis. The first array is the
 * data and the last is the label.
 *
 * @param lengths for each array that was {@linkplain Dataset#padded padded}, by its place in {@code
 *     arrays}, the samples' lengths before that
 */
public record Batch(List<NDArray> arrays, Map<Integer, NDArray> lengths) implements AutoCloseable {
  /** Checks that the arrays hold equally many samples. */
  public Batch {
    arrays = List.copyOf(arrays);
    lengths = Map.copyOf(lengths);
    List<Shape> shapes = arrays.stream().map(NDArray::shape).toList();
    if (shapes.stream().anyMatch(shape -> shape.rank() == 0)
        || shapes.stream().mapToLong(shape -> shape.get(0)).distinct().count() != 1) {
      throw new IllegalArgumentException(
          "data and labels need a first axis of one size, but their shapes are "
              + shapes.stream().map(Shape::toString).collect(Collectors.joining(" and ")));
    }
  }

  /** Returns a batch of one or more arrays. */
  public static Batch of(NDArray... arrays) {
    return new Batch(List.of(arrays), Map.of());
  }

  /** Returns the first array. */
  public NDArray data() {
    return arrays.getFirst();
  }

  /** Returns the last of two or more arrays. */
  public NDArray label() {
    if (arrays.size() == 1) {
      throw new IllegalStateException("this batch has no label: its samples have only one array");
    }
    return arrays.getLast();
  }

  /** Returns one of the arrays. */
  public NDArray get(int array) {
    require(
        array >= 0 && array < arrays.size(),
        "the batch has %d arrays, so there is no array %d",
        arrays.size(),
        array);
    return arrays.get(array);
  }

  /** Returns each sample's length in one of the arrays before it was padded, as int32. */
  public NDArray lengths(int array) {
    NDArray found = lengths.get(array);
    if (found == null) {
      throw new IllegalArgumentException(
          "array "
              + array
              + " of this batch has no lengths. Dataset.padded gives them to sequences.");
    }
    return found;
  }

  /** Returns a batch with one array replaced. It shares the others with this one. */
  public Batch with(int array, NDArray replacement) {
    var changed = new ArrayList<>(arrays);
    changed.set(array, replacement);
    return new Batch(changed, lengths);
  }

  /**
   * Returns this batch on a device. It is closed apart from this one, though an array that is there
   * already is not copied.
   */
  public Batch to(Context device) {
    requireNonNull(device, "device");
    return Scope.call(
        () ->
            map(array -> array.context().equals(device) ? Handles.share(array) : array.to(device)));
  }

  /**
   * Divides the samples among some devices, in order and as evenly as can be. A part may be empty.
   */
  public List<Batch> split(List<Context> devices) {
    int parts = devices.size();
    require(parts > 0, "split: needs at least one device");
    return Scope.call(
        () ->
            IntStream.range(0, parts)
                .mapToObj(
                    part ->
                        slice(
                                Delivery.start(size(), part, parts),
                                Delivery.start(size(), part + 1, parts))
                            .to(devices.get(part)))
                .toList());
  }

  /** Returns the number of samples. */
  public long size() {
    return data().shape().get(0);
  }

  @Override
  public void close() {
    arrays.forEach(NDArray::close);
    lengths.values().forEach(NDArray::close);
  }

  /** Returns handles of its own, since a dataset's may be ones that it keeps. */
  Batch detach() {
    return map(NDArray::detach);
  }

  Batch slice(long from, long to) {
    return map(array -> array.slice(0, from, to));
  }

  private Batch map(UnaryOperator<NDArray> change) {
    var changed = new HashMap<>(lengths);
    changed.replaceAll((_, array) -> change.apply(array));
    return new Batch(arrays.stream().map(change).toList(), changed);
  }
}
