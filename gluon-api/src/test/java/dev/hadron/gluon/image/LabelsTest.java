package dev.hadron.gluon.image;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LabelsTest {
  @TempDir Path folder;

  private void assertRefused(String problem, byte[] contents) throws IOException {
    Path file = Files.write(folder.resolve("synset.txt"), contents);
    assertEquals(
        "cannot read " + file + ": " + problem,
        assertThrows(UncheckedIOException.class, () -> Labels.read(file)).getMessage());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "n01 tench, Tinca\ncafé\n",
        "\uFEFFn01 tench, Tinca\r\ncafé",
        " n01 tench, Tinca\t\rcafé \r\r \r"
      })
  void readsALabelFromEachLine(String text) {
    assertEquals(
        List.of("n01 tench, Tinca", "café"),
        Labels.read(new ByteArrayInputStream(text.getBytes(UTF_8))));
  }

  @Test
  void refusesWhatWouldShiftOrGarbleTheLabels() throws IOException {
    assertRefused("it is empty", " \n".getBytes(UTF_8));
    assertRefused("line 2 is blank. Remove it, or name that class.", "a\n\nb".getBytes(UTF_8));
    assertRefused(
        "line 2 is not UTF-8 text. Save the file as UTF-8.", "a\ncafé\n".getBytes(ISO_8859_1));
    assertRefused("line 1 is not UTF-8 text. Save the file as UTF-8.", "a\nb".getBytes(UTF_16LE));
  }
}
