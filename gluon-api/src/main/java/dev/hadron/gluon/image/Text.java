package dev.hadron.gluon.image;

import java.io.IOException;
import java.io.InputStream;
import java.util.regex.Pattern;

/** The small text files that come with a model. */
final class Text {
  /** Room for a million labels, while a wrong file cannot fill the heap. */
  private static final int MAX_BYTES = 32 << 20;

  private static final int MAX_QUOTED = 200;
  private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{C}\\p{Zl}\\p{Zp}]");

  private Text() {}

  static byte[] readAll(InputStream stream) throws IOException {
    byte[] bytes = stream.readNBytes(MAX_BYTES + 1);
    requireSmall(bytes.length);
    return bytes;
  }

  static void requireSmall(int bytes) throws IOException {
    if (bytes > MAX_BYTES) {
      throw new IOException("it is longer than " + (MAX_BYTES >> 20) + " MiB");
    }
  }

  /** Quotes text so that it neither floods a message nor breaks it into lines. */
  static String quote(String text) {
    String start = text.length() > MAX_QUOTED ? text.substring(0, MAX_QUOTED) + "..." : text;
    return "'" + UNPRINTABLE.matcher(start).replaceAll("?") + "'";
  }
}
