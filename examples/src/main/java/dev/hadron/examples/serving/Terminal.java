package dev.hadron.examples.serving;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Keeps labels, names and paths from moving a terminal's cursor or forging a line of output. */
public final class Terminal {
  /** Control characters, line separators, and the marks that reverse the direction of text. */
  private static final Pattern CONTROL =
      Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}\\x{202A}-\\x{202E}\\x{2066}-\\x{2069}]");

  private Terminal() {}

  /** Returns text as one line, with control characters spelled out. */
  static String line(String text) {
    return CONTROL
        .matcher(text)
        .replaceAll(
            match -> Matcher.quoteReplacement("\\u%04x".formatted((int) match.group().charAt(0))));
  }

  /** Returns text with its line breaks, and with other control characters spelled out. */
  public static String lines(String text) {
    return text.lines().map(Terminal::line).collect(Collectors.joining(System.lineSeparator()));
  }
}
