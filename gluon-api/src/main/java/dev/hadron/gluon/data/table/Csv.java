package dev.hadron.gluon.data.table;

import static java.util.Objects.requireNonNull;

import dev.hadron.gluon.data.internal.TextFile;
import dev.hadron.gluon.internal.Require;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;

/**
 * Reads CSV files as spreadsheets and programs save them. It finds the delimiter (comma, semicolon,
 * tab or bar), the header below any title, and the decimal mark; it skips blank rows. What is
 * ambiguous is an error that names the setting which settles it. A setting returns a new reader.
 */
public final class Csv {
  private final Path file;
  private final Charset charset;
  private final Dialect dialect;

  private Csv(Path file, Charset charset, Dialect dialect) {
    this.file = requireNonNull(file, "file");
    this.charset = requireNonNull(charset, "charset");
    this.dialect = dialect;
  }

  /** Returns a reader of a file. */
  public static Csv of(Path file) {
    return new Csv(file, StandardCharsets.UTF_8, new Dialect(",;\t|", null, true, 0, 0));
  }

  /**
   * Reads the file.
   *
   * @throws java.io.UncheckedIOException naming the file and the line, if it is malformed or
   *     ambiguous
   */
  public Table read() {
    return new CsvReader(TextFile.read(file, charset), dialect).read();
  }

  /** Sets the encoding of a file that has no byte-order mark. The default is UTF-8. */
  public Csv charset(Charset charset) {
    return new Csv(file, charset, dialect);
  }

  /** Sets what separates cells. */
  public Csv delimiter(char delimiter) {
    if ("\"\r\n".indexOf(delimiter) >= 0) {
      throw new IllegalArgumentException("Csv: the delimiter cannot be a quote or a line break");
    }
    return with(
        new Dialect(
            String.valueOf(delimiter),
            dialect.mark(),
            dialect.hasHeader(),
            dialect.firstLine(),
            dialect.lastLine()));
  }

  /** Sets whether one and a half is 1.5 or 1,5. The other mark may then group thousands. */
  public Csv decimalMark(char mark) {
    return with(
        new Dialect(
            dialect.delimiters(),
            DecimalMark.of(mark),
            dialect.hasHeader(),
            dialect.firstLine(),
            dialect.lastLine()));
  }

  /** Says that there is no header. The columns are then named "1", "2" and so on. */
  public Csv noHeader() {
    return with(
        new Dialect(
            dialect.delimiters(), dialect.mark(), false, dialect.firstLine(), dialect.lastLine()));
  }

  /** Sets the line of the header, or with no header that of the first row. Lines count from 1. */
  public Csv startAt(int line) {
    Require.atLeast("Csv", "first line", line, 1);
    return with(
        new Dialect(
            dialect.delimiters(), dialect.mark(), dialect.hasHeader(), line, dialect.lastLine()));
  }

  /** Sets the last line on which a row may start, to leave out totals or notes below the table. */
  public Csv endAt(int line) {
    Require.atLeast("Csv", "last line", line, 1);
    return with(
        new Dialect(
            dialect.delimiters(), dialect.mark(), dialect.hasHeader(), dialect.firstLine(), line));
  }

  private Csv with(Dialect changed) {
    return new Csv(file, charset, changed);
  }
}
