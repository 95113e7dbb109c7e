package dev.hadron.gluon.data.table;

import static java.util.Objects.requireNonNull;

import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.Scope;
import dev.hadron.StorageType;
import dev.hadron.gluon.data.Dataset;
import dev.hadron.gluon.data.internal.TextFile;
import dev.hadron.gluon.internal.Require;
import dev.hadron.ops.Sparse;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.commons.lang3.StringUtils;

/**
 * Reads LibSVM files, whose lines are {@code label index:value ...}, into a CSR matrix. Comments
 * and {@code qid} fields are skipped. A setting returns a new reader.
 */
public final class LibSvm {
  private static final Pattern SPACE = Pattern.compile("\\h+");

  private final Path file;
  private final int features;
  private final int firstIndex;
  private final boolean isDense;

  private LibSvm(Path file, int features, int firstIndex, boolean isDense) {
    this.file = requireNonNull(file, "file");
    this.features = features;
    this.firstIndex = firstIndex;
    this.isDense = isDense;
  }

  /** Returns a reader of a file. */
  public static LibSvm of(Path file) {
    return new LibSvm(file, 0, 1, false);
  }

  /**
   * Returns float32 data (rows, features), whose batches are CSR too, and labels (rows).
   *
   * @throws java.io.UncheckedIOException naming the file, line and column, if it is malformed
   */
  public Dataset read() {
    TextFile text = TextFile.read(file);
    var rows = new ArrayList<SparseRow>();
    text.forEachLine(
        (line, number) -> {
          String content = StringUtils.substringBefore(line, '#');
          if (!content.isEmpty()) {
            rows.add(parse(text, SPACE.splitAsStream(content).toList(), number));
          }
        });
    if (rows.isEmpty()) {
      throw text.error("it has no rows of data");
    }
    float[] labels = new float[rows.size()];
    IntStream.range(0, labels.length).forEach(i -> labels[i] = rows.get(i).label);
    NDArray data =
        Scope.call(() -> isDense ? matrix(rows).toStorage(StorageType.DENSE) : matrix(rows));
    return Dataset.of(data, NDArray.of(labels));
  }

  private NDArray matrix(List<SparseRow> rows) {
    long[] offsets =
        LongStream.concat(LongStream.of(0), rows.stream().mapToLong(row -> row.places.length))
            .toArray();
    Arrays.parallelPrefix(offsets, Long::sum);
    return Sparse.csr(
        NDArray.of(rows.stream().flatMapToDouble(row -> Arrays.stream(row.values)).toArray())
            .asType(DType.FLOAT32),
        NDArray.of(rows.stream().flatMapToInt(row -> Arrays.stream(row.places)).toArray()),
        NDArray.of(offsets),
        rows.size(),
        Math.max(features, rows.stream().mapToInt(SparseRow::width).max().orElseThrow()));
  }

  /** Makes the data dense, which is quicker to train on if most features are present. */
  public LibSvm dense() {
    return new LibSvm(file, features, firstIndex, true);
  }

  /** Sets the number of features, so that two files agree. By default the largest index sets it. */
  public LibSvm features(int count) {
    return new LibSvm(
        file, Require.atLeast("LibSvm", "number of features", count, 1), firstIndex, isDense);
  }

  /** Counts indices from 0, as MXNet and scikit-learn write them, and not from 1. */
  public LibSvm zeroBased() {
    return new LibSvm(file, features, 0, isDense);
  }

  private SparseRow parse(TextFile text, List<String> fields, int line) {
    float label = text.number(fields.getFirst(), line, 1);
    var values = new TreeMap<Integer, Float>();
    for (int column = 2; column <= fields.size(); column++) {
      String field = fields.get(column - 1);
      int colon = field.indexOf(':');
      if (colon < 0) {
        throw text.error(line, column, TextFile.quote(field) + " is not index:value");
      }
      if (!field.startsWith("qid:")) {
        long index = text.count(field.substring(0, colon), line, column);
        float value = text.number(field.substring(colon + 1), line, column);
        if (values.put(place(text, index, line, column), value) != null) {
          throw text.error(line, column, "index " + index + " comes twice");
        }
      }
    }
    return new SparseRow(label, values);
  }

  private int place(TextFile text, long index, int line, int column) {
    int most = features > 0 ? features : Integer.MAX_VALUE;
    if (index < firstIndex) {
      throw text.error(
          line, column, "indices count from 1. If this file's count from 0, use zeroBased().");
    }
    if (index - firstIndex >= most) {
      throw text.error(line, column, "index " + index + " is beyond " + most + " features");
    }
    return (int) (index - firstIndex);
  }

  /** A line, without boxed numbers, since all are held until the width is known. */
  private static final class SparseRow {
    final float label;
    final int[] places;
    final double[] values;

    SparseRow(float label, SortedMap<Integer, Float> entries) {
      this.label = label;
      places = entries.keySet().stream().mapToInt(Integer::intValue).toArray();
      values = entries.values().stream().mapToDouble(Float::doubleValue).toArray();
    }

    int width() {
      return places.length == 0 ? 0 : places[places.length - 1] + 1;
    }
  }
}
