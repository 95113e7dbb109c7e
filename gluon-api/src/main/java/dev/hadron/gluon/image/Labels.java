package dev.hadron.gluon.image;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hadron.internal.base.FileErrors;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Reads the names of classes from UTF-8 text with one on each line, like {@code synset.txt}. */
public final class Labels {
  private static final String BYTE_ORDER_MARK = "\uFEFF";

  /** What decoding puts in place of bytes that are not UTF-8. */
  private static final char REPLACEMENT = '\uFFFD';

  private Labels() {}

  /**
   * Returns a file's lines, without the spaces around them or the blank lines at its end.
   *
   * @throws UncheckedIOException naming the file and the line, if the file is missing, is not
   *     UTF-8, or has another blank line, which may or may not be meant as a class
   */
  public static List<String> read(Path file) {
    try (InputStream stream = Files.newInputStream(file)) {
      return lines(stream);
    } catch (IOException e) {
      throw FileErrors.cannot("read", file, e);
    }
  }

  /** Reads the rest of a stream as {@link #read(Path)} reads a file, and leaves it open. */
  public static List<String> read(InputStream stream) {
    try {
      return lines(stream);
    } catch (IOException e) {
      throw new UncheckedIOException("cannot read the labels: " + e.getMessage(), e);
    }
  }

  private static List<String> lines(InputStream stream) throws IOException {
    String text = new String(Text.readAll(stream), UTF_8);
    List<String> labels =
        text.substring(text.startsWith(BYTE_ORDER_MARK) ? 1 : 0)
            .stripTrailing()
            .lines()
            .map(String::strip)
            .toList();
    if (labels.isEmpty()) {
      throw new IOException("it is empty");
    }
    for (int line = 1; line <= labels.size(); line++) {
      String label = labels.get(line - 1);
      if (label.indexOf(REPLACEMENT) >= 0 || label.indexOf('\0') >= 0) {
        throw new IOException("line " + line + " is not UTF-8 text. Save the file as UTF-8.");
      }
      if (label.isEmpty()) {
        throw new IOException("line " + line + " is blank. Remove it, or name that class.");
      }
    }
    return labels;
  }
}
