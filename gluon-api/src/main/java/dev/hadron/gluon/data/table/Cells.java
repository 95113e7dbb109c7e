package dev.hadron.gluon.data.table;

import dev.hadron.gluon.data.internal.Numerals;
import dev.hadron.gluon.data.internal.TextFile;
import dev.hadron.internal.base.Lazy;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** The cells of a CSV file, where they came from, and how they are read as numbers. */
final class Cells {
  private final Path file;
  private final List<Column> columns;
  private final int[] lines;
  private final @Nullable DecimalMark givenMark;
  private final boolean isCommaSeparated;
  private final Lazy<Set<DecimalMark>> provedMarks;

  Cells(
      Path file,
      List<Column> columns,
      int[] lines,
      @Nullable DecimalMark givenMark,
      boolean isCommaSeparated) {
    this.file = file;
    this.columns = columns;
    this.lines = lines;
    this.givenMark = givenMark;
    this.isCommaSeparated = isCommaSeparated;
    provedMarks =
        new Lazy<>(
            () ->
                columns.stream()
                    .flatMap(column -> provedBy(column).stream())
                    .collect(Collectors.toSet()));
  }

  List<Column> columns() {
    return columns;
  }

  Cells without(List<Column> dropped) {
    return new Cells(
        file,
        columns.stream().filter(column -> !dropped.contains(column)).toList(),
        lines,
        givenMark,
        isCommaSeparated);
  }

  int rows() {
    return lines.length;
  }

  Column column(String name) {
    List<Column> found = columns.stream().filter(column -> column.name().equals(name)).toList();
    if (found.isEmpty()) {
      found = columns.stream().filter(column -> column.name().equalsIgnoreCase(name)).toList();
    }
    if (found.size() != 1) {
      throw new IllegalArgumentException(
          "%s has %s column named '%s'. Its columns are %s%s."
              .formatted(
                  file,
                  found.isEmpty() ? "no" : "more than one",
                  name,
                  columns.stream()
                      .limit(30)
                      .map(column -> TextFile.quote(column.name()))
                      .collect(Collectors.joining(", ")),
                  columns.size() > 30 ? " and more" : ""));
    }
    return found.getFirst();
  }

  /** Returns a cell that must not be empty. */
  String filled(Column column, int row) {
    String cell = column.get(row);
    if (cell.isEmpty()) {
      throw error(column, row, "the cell is empty");
    }
    return cell;
  }

  double[] numbers(Column column, double largest) {
    Optional<DecimalMark> mark = givenMark != null ? Optional.of(givenMark) : provedBy(column);
    double[] values = new double[rows()];
    for (int row = 0; row < values.length; row++) {
      String cell = filled(column, row);
      values[row] = mark.isPresent() ? mark.get().parse(cell) : withoutProof(column, row);
      if (!(Math.abs(values[row]) <= largest)) {
        throw error(
            column,
            row,
            TextFile.quote(cell) + fault(cell, values[row], mark.orElse(DecimalMark.POINT)));
      }
    }
    return values;
  }

  UncheckedIOException error(Column column, int row, String problem) {
    return TextFile.error(
        file,
        "line %d, column %d (%s): %s"
            .formatted(lines[row], column.number(), TextFile.quote(column.name()), problem));
  }

  private static String fault(String cell, double value, DecimalMark mark) {
    if (!Double.isNaN(value)) {
      return " is too large";
    }
    return DecimalMark.isNumber(cell)
        ? " does not have the column's decimal " + mark
        : " is not a number";
  }

  private static Optional<DecimalMark> provedBy(Column column) {
    return column
        .cells()
        .filter(cell -> !Numerals.isDigits(cell))
        .flatMap(DecimalMark::provedBy)
        .findFirst();
  }

  /** Reads a cell of a column that does not show its mark. Only such as 1,234 need one. */
  private double withoutProof(Column column, int row) {
    String cell = column.get(row);
    if (!StringUtils.containsAny(cell, ".,") || !DecimalMark.isNumber(cell)) {
      return DecimalMark.POINT.parse(cell);
    }
    Set<DecimalMark> proved = provedMarks.get();
    if (proved.size() == 1) {
      return proved.iterator().next().parse(cell);
    }
    if (proved.isEmpty() && isCommaSeparated && cell.contains(".")) {
      return DecimalMark.POINT.parse(cell);
    }
    throw error(
        column,
        row,
        TextFile.quote(cell)
            + " may have decimals or thousands. Say which with decimalMark('.') or"
            + " decimalMark(',').");
  }
}
