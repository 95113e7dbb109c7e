package dev.hadron.internal.base;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Columns of text for a terminal, with rules under the headings and above the totals. */
public final class TextTable {
  private TextTable() {}

  /** The columns after the first {@code textColumns} hold numbers, and are aligned to the right. */
  public static String of(
      List<String> headings, int textColumns, List<List<String>> rows, List<List<String>> totals) {
    List<Integer> widths =
        IntStream.range(0, headings.size())
            .mapToObj(
                column ->
                    Stream.of(List.of(headings), rows, totals)
                        .flatMap(List::stream)
                        .mapToInt(row -> row.get(column).length())
                        .max()
                        .orElseThrow())
            .toList();
    List<String> rule = widths.stream().map("-"::repeat).toList();
    return Stream.of(List.of(headings, rule), rows, List.of(rule), totals)
        .flatMap(List::stream)
        .map(row -> line(row, widths, textColumns))
        .collect(Collectors.joining());
  }

  private static String line(List<String> cells, List<Integer> widths, int textColumns) {
    return IntStream.range(0, cells.size())
        .mapToObj(
            column -> {
              String cell = printable(cells.get(column));
              String gap = " ".repeat(widths.get(column) - cell.length());
              return column < textColumns ? cell + gap : gap + cell;
            })
        .collect(Collectors.joining("  ", "", "\n"));
  }

  /** Names come from files, and must not steer a terminal or break a line. */
  public static String printable(String text) {
    return text.replaceAll("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]", "?");
  }
}
