package dev.hadron.gluon.data.table;

import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.Scope;
import dev.hadron.Shape;
import dev.hadron.gluon.data.Batch;
import dev.hadron.gluon.data.Dataset;
import dev.hadron.gluon.data.internal.HostArrays;
import dev.hadron.gluon.data.internal.TextFile;
import java.io.UncheckedIOException;
import java.lang.foreign.ValueLayout;
import java.util.HashMap;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The rows of a {@link Csv} file. A column is checked when it is asked for: an empty cell, or one
 * that is not a finite number, is an {@link UncheckedIOException} with its file, line and column.
 */
public final class Table {
  private final Cells cells;

  Table(Cells cells) {
    this.cells = cells;
  }

  /** Returns the names of the columns. One that has no name goes by its number, from "1". */
  public List<String> columns() {
    return cells.columns().stream().map(Column::name).toList();
  }

  /** Returns the number of rows. */
  public int size() {
    return cells.rows();
  }

  /** Returns a column's cells, without the spaces around them. They may be empty. */
  public List<String> text(String column) {
    return cells.column(column).cells().toList();
  }

  /** Returns a column's numbers in full precision. */
  public double[] doubles(String column) {
    return cells.numbers(cells.column(column), Double.MAX_VALUE);
  }

  /** Returns these columns, or all if none is named, as float32 (rows, columns). */
  public NDArray numbers(String... columns) {
    return matrix(
        columns.length == 0 ? cells.columns() : Stream.of(columns).map(cells::column).toList());
  }

  /** Returns the different texts in a column, sorted. */
  public List<String> classes(String column) {
    Column found = cells.column(column);
    return IntStream.range(0, size())
        .mapToObj(row -> cells.filled(found, row))
        .distinct()
        .sorted()
        .toList();
  }

  /** Returns the place of each of a column's cells among the classes, as int32 (rows). */
  public NDArray labels(String column, List<String> classes) {
    Column found = cells.column(column);
    var places = new HashMap<String, Integer>();
    for (int place = 0; place < classes.size(); place++) {
      places.putIfAbsent(classes.get(place), place);
    }
    int[] labels = new int[size()];
    for (int row = 0; row < labels.length; row++) {
      Integer place = places.get(cells.filled(found, row));
      if (place == null) {
        throw cells.error(
            found,
            row,
            TextFile.quote(found.get(row)) + " is not one of the " + classes.size() + " classes");
      }
      labels[row] = place;
    }
    return NDArray.of(labels);
  }

  /** Returns a dataset whose label is one column, float32 (rows), and whose data is the others. */
  public Dataset dataset(String labelColumn) {
    Column label = cells.column(labelColumn);
    return withLabels(label, () -> matrix(List.of(label)).squeeze(1));
  }

  /**
   * Returns a dataset whose label is a column's place among the classes, and whose data is the
   * others.
   */
  public Dataset dataset(String labelColumn, List<String> classes) {
    return withLabels(cells.column(labelColumn), () -> labels(labelColumn, classes));
  }

  /** Returns the table without some columns, such as names and dates. */
  public Table without(String... columns) {
    return new Table(cells.without(Stream.of(columns).map(cells::column).toList()));
  }

  private Dataset withLabels(Column label, Supplier<NDArray> labels) {
    if (columns().size() == 1) {
      throw new IllegalArgumentException(
          "dataset: the table has no column beside its label, '" + label.name() + "'");
    }
    Batch all =
        Scope.call(() -> Batch.of(matrix(cells.without(List.of(label)).columns()), labels.get()));
    return Dataset.of(all.data(), all.label());
  }

  private NDArray matrix(List<Column> columns) {
    return HostArrays.create(
        DType.FLOAT32,
        Shape.of(size(), columns.size()),
        memory -> {
          for (int place = 0; place < columns.size(); place++) {
            double[] values = cells.numbers(columns.get(place), Float.MAX_VALUE);
            for (int row = 0; row < values.length; row++) {
              memory.setAtIndex(
                  ValueLayout.JAVA_FLOAT, (long) row * columns.size() + place, (float) values[row]);
            }
          }
        });
  }
}
