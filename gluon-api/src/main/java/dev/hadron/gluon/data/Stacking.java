package dev.hadron.gluon.data;

import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.StorageType;
import dev.hadron.gluon.data.internal.HostArrays;
import dev.hadron.internal.ops.Placement;
import dev.hadron.ops.Sparse;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Joins samples into a batch. It copies bytes, since operators would need a plan for each length.
 */
final class Stacking {
  record Padding(double value, int multiple) {}

  private final int[] indices;
  private final List<Sample> samples;

  Stacking(int[] indices, List<Sample> samples) {
    this.indices = indices;
    this.samples = samples;
  }

  /** Undoes the stacking of one sample. */
  static NDArray onlyRow(NDArray batch) {
    return batch.storageType() == StorageType.CSR
        ? Sparse.rowSparse(Sparse.values(batch), Sparse.indices(batch), batch.shape().get(1))
        : batch.squeeze(0);
  }

  Batch batch(Map<Integer, Padding> paddings) {
    int count = samples.getFirst().arrays().size();
    for (int i = 1; i < indices.length; i++) {
      if (samples.get(i).arrays().size() != count) {
        throw new IllegalArgumentException(
            "sample %d has %d arrays, but sample %d has %d"
                .formatted(indices[0], count, indices[i], samples.get(i).arrays().size()));
      }
    }
    var lengths = new HashMap<Integer, NDArray>();
    for (int array : paddings.keySet()) {
      lengths.put(array, NDArray.of(lengths(array)));
    }
    return new Batch(
        IntStream.range(0, count).mapToObj(array -> stack(array, paddings.get(array))).toList(),
        lengths);
  }

  private int[] lengths(int array) {
    if (array >= samples.getFirst().arrays().size()
        || samples.stream().anyMatch(sample -> sample.get(array).shape().rank() == 0)) {
      throw new IllegalArgumentException(
          "cannot pad array " + array + ": the samples have no such array, or it is a scalar");
    }
    return samples.stream()
        .mapToInt(sample -> Math.toIntExact(sample.get(array).shape().get(0)))
        .toArray();
  }

  private NDArray stack(int array, @Nullable Padding padding) {
    requireAlike(array, padding == null ? 0 : 1);
    List<NDArray> rows = samples.stream().map(sample -> sample.get(array)).toList();
    NDArray first = rows.getFirst();
    if (padding == null
        && first.shape().rank() == 1
        && rows.stream().allMatch(row -> row.storageType() == StorageType.ROW_SPARSE)) {
      return Placement.on(first.context(), matrixOf(rows));
    }
    long[] sizes =
        LongStream.concat(LongStream.of(indices.length), Arrays.stream(first.shape().toArray()))
            .toArray();
    if (padding != null) {
      long longest = Arrays.stream(lengths(array)).max().orElseThrow();
      sizes[1] = Math.ceilDiv(longest, padding.multiple) * padding.multiple;
    }
    NDArray stacked =
        HostArrays.create(
            first.dtype(),
            Shape.of(sizes),
            memory -> {
              if (padding != null && memory.byteSize() > 0) {
                fill(memory, padding.value, first.dtype());
              }
              long stride = memory.byteSize() / indices.length;
              for (int i = 0; i < indices.length; i++) {
                rows.get(i).copyTo(memory.asSlice(i * stride, stride));
              }
            });
    return Placement.on(first.context(), stacked);
  }

  private static NDArray matrixOf(List<NDArray> rows) {
    List<long[]> columns = rows.stream().map(row -> Sparse.indices(row).toLongArray()).toList();
    long[] offsets = new long[rows.size() + 1];
    IntStream.range(0, rows.size())
        .forEach(i -> offsets[i + 1] = offsets[i] + columns.get(i).length);
    DType dtype = rows.getFirst().dtype();
    NDArray values =
        HostArrays.create(
            dtype,
            Shape.of(offsets[rows.size()]),
            memory -> {
              for (int i = 0; i < rows.size(); i++) {
                Sparse.values(rows.get(i))
                    .copyTo(
                        memory.asSlice(
                            offsets[i] * dtype.bytes(),
                            (offsets[i + 1] - offsets[i]) * dtype.bytes()));
              }
            });
    return Sparse.csr(
        values,
        NDArray.of(columns.stream().flatMapToLong(Arrays::stream).toArray()),
        NDArray.of(offsets),
        rows.size(),
        rows.getFirst().shape().size());
  }

  private void requireAlike(int array, int fromAxis) {
    NDArray first = samples.getFirst().get(array);
    long[] sizes = first.shape().toArray();
    for (int i = 1; i < indices.length; i++) {
      NDArray other = samples.get(i).get(array);
      long[] others = other.shape().toArray();
      if (other.dtype() != first.dtype()
          || !Arrays.equals(sizes, fromAxis, sizes.length, others, fromAxis, others.length)) {
        throw new IllegalArgumentException(
            ("cannot batch array %d: it is %s %s in sample %d, but %s %s in sample %d. Resize"
                 + " images with transformData; Dataset.padded pads the first axis of sequences.")
                .formatted(
                    array,
                    first.dtype(),
                    first.shape(),
                    indices[0],
                    other.dtype(),
                    other.shape(),
                    indices[i]));
      }
    }
  }

  private static void fill(MemorySegment memory, double value, DType dtype) {
    NDArray element = NDArray.scalar(value, dtype);
    if (!dtype.isFloating() && element.item() != value) {
      throw new IllegalArgumentException("cannot pad an array of " + dtype + " with " + value);
    }
    element.copyTo(memory);
    for (long done = dtype.bytes(); done < memory.byteSize(); done *= 2) {
      MemorySegment.copy(memory, 0, memory, done, Math.min(done, memory.byteSize() - done));
    }
  }
}
