package dev.hadron.gluon.data.text;

import static dev.hadron.gluon.data.Failures.assertFails;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.hadron.NDArray;
import dev.hadron.gluon.data.Batch;
import dev.hadron.testing.Scoped;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Scoped
class VocabularyTest {
  @TempDir Path folder;

  @Test
  void theCommonestComeFirstAfterTheReserved() {
    Vocabulary words =
        Vocabulary.words("\uFEFFc b\r\nb\u00A0a  c\tb d d", 2).unknown("<unk>").reserve("<pad>");
    assertEquals(List.of("<pad>", "<unk>", "b", "c", "d"), words.tokens());
    assertArrayEquals(new int[] {2, 1, 1}, words.limit(4).encode(" b a d "));
    assertEquals("b <unk>", words.decode(NDArray.of(new float[] {2, 1})));
  }

  @Test
  void whatIsNotInItIsAnError() {
    Vocabulary letters = Vocabulary.characters("ab");
    assertFails(IllegalArgumentException.class, () -> letters.encode("abc"), "'c'", "unknown(");
    assertFails(IllegalArgumentException.class, () -> letters.decode(2), "has no token 2");
    assertFails(IllegalArgumentException.class, () -> Vocabulary.of(List.of("a", "a")), "twice");
  }

  @Test
  void anyTextSurvivesEncodingAndSaving() {
    var random = new SplittableRandom(1);
    Path file = folder.resolve("vocabulary.json");
    for (int bound : new int[] {40, 300, 0xFFFF, Character.MAX_CODE_POINT}) {
      String text = new String(random.ints(500, 0, bound).toArray(), 0, 500);
      Vocabulary saved = Vocabulary.characters(text).unknown("?");
      saved.save(file);
      assertEquals(saved, Vocabulary.load(file));
      assertEquals(text, Vocabulary.load(file).decode(saved.encode(text)));
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "{'version':2}|version 1",
        "{'version':1,'unit':'words'}|not a vocabulary",
        "{'version':1,'unit':'words','tokens':['a',7]}|line 1",
        "{'version':1,'unit':'words','tokens':['a'|line 1",
        "{'version':1,'unit':'words','tokens':['a'],'unknown':'b'}|not among",
        "[]|JSON object"
      })
  void aMalformedFileIsNamed(String json, String message) throws IOException {
    Path file = Files.writeString(folder.resolve("v.json"), json.replace('\'', '"'));
    assertFails(UncheckedIOException.class, () -> Vocabulary.load(file), file, message);
  }

  @Test
  void eachWindowIsLabelledWithWhatFollows() {
    int[] tokens = IntStream.range(0, 9).toArray();
    assertEquals(
        List.of(2, 6),
        List.of(NextTokens.of(tokens, 3).size(), NextTokens.of(tokens, 3, 1).size()));
    Batch last = NextTokens.of(tokens, 3, 1).get(5);
    assertArrayEquals(new long[] {5, 6, 7}, last.data().toLongArray());
    assertArrayEquals(new long[] {6, 7, 8}, last.label().toLongArray());
  }
}
