package dev.hadron.gluon.data.internal;

import java.util.regex.Pattern;

/**
 * Numbers as files spell them. {@code Double.parseDouble} alone would also take "1f" and "0x1p3".
 */
public final class Numerals {
  private static final Pattern PLAIN =
      Pattern.compile("[-+]?(\\d++\\.?\\d*+|\\.\\d++)([eE][-+]?\\d++)?");

  private Numerals() {}

  /** Whether the text is a number with no mark but a decimal point. */
  public static boolean isPlain(String text) {
    return isDigits(text) || PLAIN.matcher(text).matches();
  }

  public static boolean isDigits(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (text.charAt(i) < '0' || text.charAt(i) > '9') {
        return false;
      }
    }
    return !text.isEmpty();
  }
}
