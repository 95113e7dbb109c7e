package dev.hadron.gluon.data.table;

import dev.hadron.gluon.data.internal.Numerals;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** The two ways to write a number. The mark that is not the decimal one may group thousands. */
enum DecimalMark {
  POINT('.', ','),
  COMMA(',', '.');

  private static final String SPACES = " '\u2019\u00A0\u202F";

  private final char mark;
  private final String groupers;
  private final Pattern grouped;

  DecimalMark(char mark, char other) {
    this.mark = mark;
    groupers = other + SPACES;
    grouped =
        Pattern.compile("[-+]?[1-9]\\d{0,2}(?:[" + groupers + "]\\d{3})++(?:[" + mark + "]\\d*+)?");
  }

  static DecimalMark of(char mark) {
    if (mark != '.' && mark != ',') {
      throw new IllegalArgumentException(
          "Csv: the decimal mark must be '.' or ',', but it is '" + mark + "'");
    }
    return mark == '.' ? POINT : COMMA;
  }

  static boolean isNumber(String cell) {
    return !Double.isNaN(POINT.parse(cell)) || !Double.isNaN(COMMA.parse(cell));
  }

  /** Returns the mark that a cell proves, by being a number in only one of the two ways. */
  static Stream<DecimalMark> provedBy(String cell) {
    boolean isPoint = !Double.isNaN(POINT.parse(cell));
    boolean isComma = !Double.isNaN(COMMA.parse(cell));
    return isPoint == isComma ? Stream.empty() : Stream.of(isPoint ? POINT : COMMA);
  }

  /** Returns NaN for what is not a number in this way. */
  double parse(String cell) {
    if (Numerals.isDigits(cell)) {
      return Double.parseDouble(cell);
    }
    String text = cell.replace('\u2212', '-');
    if (StringUtils.containsAny(text, groupers)) {
      if (!grouped.matcher(text).matches()) {
        return Double.NaN;
      }
      text = StringUtils.replaceChars(text, groupers, "");
    }
    text = text.replace(mark, '.');
    return Numerals.isPlain(text) ? Double.parseDouble(text) : Double.NaN;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
