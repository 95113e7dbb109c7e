package dev.hadron.gluon.data.table;

import static dev.hadron.gluon.data.Failures.assertFails;
import static dev.hadron.testing.ArrayAssertions.assertClose;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.hadron.NDArray;
import dev.hadron.gluon.data.Batch;
import dev.hadron.testing.Scoped;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

@Scoped
class CsvTest {
  @TempDir Path folder;

  private Path file(String text) {
    return assertDoesNotThrow(() -> Files.writeString(folder.resolve("a.csv"), text));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "a,b\n1.5,-2\n1234,0.25\n",
        "a;b\n1,5;-2\n1234;0,25",
        "a\tb\r\n1,5\t-2\r\n1.234,0\t,25\r\n",
        "a|b\r1.5|-2\r1234|2.5e-1\r",
        "\uFEFF\"a\",\"b\"\n\"1,5\",\"-2\"\n\"1234\",\"0,25\"\n",
        "\n\na , b\n\n 1.5 , \"-2\" \n,\n\"1,234\",0.25\n\n",
        "Prices, in euros\n\nof 2024\na;b\n1,5;\u22122\n1\u00A0234;0,25\n",
        "sep=;\nPrices;;\n;;\na;b;\n1,5;-2;\n1.234;0,25;\n",
        "a,b,\"note; long\"\n1.5,-2,\"x|y\nz\"\n1234,0.25,\n",
        "A,B\n1.5,-2\n1234,0.25\n",
        ",a,b\n0,1.5,-2\n1,1234,0.25\n"
      })
  void filesAsPeopleSaveThemReadAlike(String text) {
    assertArrayEquals(
        new float[] {1.5f, -2, 1234, 0.25f},
        Csv.of(file(text)).read().numbers("a", "b").toFloatArray());
  }

  static Stream<Arguments> faults() {
    return Stream.of(
        Arguments.of("a,b\n1,2\n\n3,\n", "line 4, column 2 ('b'): the cell is empty"),
        Arguments.of("a,b\n1,2\nNaN,4\n", "line 3, column 1 ('a'): 'NaN' is not a number"),
        Arguments.of("a,b\n1,2\n1f,4\n", "'1f' is not a number"),
        Arguments.of("a,b\n1,1e39\n", "'1e39' is too large"),
        Arguments.of("\"a\nz\",b\n1,2\n3,4,5\n6,7\n8,9\n", "line 4, column 3: the row has 3 cells"),
        Arguments.of("a,b\n1,2\n3\n", "line 3, column 2: the row has 1 cells"),
        Arguments.of("a,b\n1,2\n3,\"4\n5,6\n", "line 3: a quote is not closed"),
        Arguments.of(
            "a;b\n1;1,234\n", "line 2, column 2 ('b'): '1,234' may have decimals or thousands"),
        Arguments.of(
            "a;b\n1,5;1\n2.5;1\n",
            "line 3, column 1 ('a'): '2.5' does not have the column's decimal comma"),
        Arguments.of("1,2\n3,4\n", "line 1, column 1: '1' is a number"),
        Arguments.of("price\n1,5\n2,5\n", "line 2"),
        Arguments.of("a,b\nx,1\nTotal,1\n", "line 3, column 1: 'Total' may start a row of totals"),
        Arguments.of(
            "name,town\nAnn,Bern,CH\nBob,Graz,AT\n", "line 1, column 3: this line may be a title"),
        Arguments.of("town\nAnn,Bern\nBob,Graz\n", "line 1, column 2: this line may be a title"),
        Arguments.of("price\n1\n\n3\n", "line 3, column 1 ('price'): the cell is empty"),
        Arguments.of("a,b\n", "no rows"),
        Arguments.of("", "no rows"));
  }

  @ParameterizedTest
  @MethodSource("faults")
  void aFaultGivesItsPlace(String text, String message) {
    Path file = file(text);
    assertFails(UncheckedIOException.class, () -> Csv.of(file).read().numbers(), file, message);
  }

  @Test
  void settingsSettleWhatIsAmbiguous() {
    assertEquals(1, Csv.of(file("a,b\nx,1\nTotal,1\nA note")).endAt(2).read().size());
    assertArrayEquals(
        new double[] {1.234}, Csv.of(file("a;b\n1;1,234")).decimalMark(',').read().doubles("b"));
    assertArrayEquals(
        new double[] {2.5, 4.5},
        Csv.of(file("Title\n1,5;2,5\n3,5;4,5")).noHeader().read().doubles("2"));
    assertEquals(
        List.of("2023", "2024"), Csv.of(file("\"x,y\n2023,2024\n1,2")).startAt(2).read().columns());
    assertArrayEquals(
        new double[] {1.5}, Csv.of(file("price\n1,5")).delimiter(';').read().doubles("price"));
    assertFails(
        UncheckedIOException.class,
        () -> Csv.of(file("1,\n3,4\n5,6")).noHeader().read().numbers(),
        "line 1, column 2");
  }

  @Test
  void aTitleAboveTextIsSetApartOrDeclared() {
    String table = "name,town\nAnn,Bern\nBob,Graz\n";
    assertEquals(List.of("Ann", "Bob"), Csv.of(file("People\n\n" + table)).read().text("name"));
    assertEquals(List.of("Ann", "Bob"), Csv.of(file("sep=,\n" + table)).read().text("name"));
    assertEquals(2, Csv.of(file("People\n" + table)).startAt(2).read().size());
  }

  @Test
  void withOneColumnABlankLineIsAnEmptyCellUnlessItEndsTheFile() {
    assertEquals(List.of("", "x", "", "y"), Csv.of(file("\na\n\nx\n \ny\n\n\n")).read().text("a"));
    assertEquals(List.of("x", ""), Csv.of(file("a\r\nx\r\n\"\"\r\n")).read().text("a"));
    assertEquals(List.of("", "x"), Csv.of(file("\nx\n")).noHeader().read().text("1"));
  }

  @Test
  void encodingsAreMarkedOrSet() throws IOException {
    Path file =
        Files.writeString(folder.resolve("a.csv"), "\uFEFFa\tb\n1\té\n", StandardCharsets.UTF_16LE);
    assertEquals(List.of("é"), Csv.of(file).read().text("b"));
    Files.writeString(file, "a,b\n1,é\n", StandardCharsets.ISO_8859_1);
    assertFails(UncheckedIOException.class, () -> Csv.of(file).read(), "line 2 is not UTF-8");
    assertEquals(List.of("é"), Csv.of(file).charset(StandardCharsets.ISO_8859_1).read().text("b"));
  }

  @Test
  void columnsBecomeDatasets() {
    Table table = Csv.of(file("id,x,y,kind\n007,1,2,dog\nNA,3,4,cat\n")).read();
    assertEquals(List.of("007", "NA"), table.text("id"));
    assertFails(
        IllegalArgumentException.class,
        () -> table.without("id", "y", "kind").dataset("x"),
        "no column beside");
    Batch classed = table.without("id").dataset("kind", table.classes("kind")).get(0, 1);
    assertArrayEquals(new float[] {1, 2, 3, 4}, classed.data().toFloatArray());
    assertArrayEquals(new long[] {1, 0}, classed.label().toLongArray());
    assertClose(
        NDArray.of(new float[] {3}), table.without("id", "kind").dataset("x").get(1).label());
    assertFails(
        UncheckedIOException.class,
        () -> table.labels("kind", List.of("dog")),
        "line 3, column 4",
        "'cat' is not one");
    assertFails(
        IllegalArgumentException.class, () -> table.text("z"), "no column named 'z'", "'kind'");
  }

  @Test
  void randomTablesComeBackInEveryDialect() {
    var random = new SplittableRandom(1);
    for (int trial = 0; trial < 200; trial++) {
      String delimiter = List.of(",", ";", "\t", "|").get(random.nextInt(4));
      String mark = random.nextBoolean() ? "." : ",";
      String quote = mark.equals(delimiter) || random.nextBoolean() ? "\"" : "";
      String end = random.nextBoolean() ? "\r\n" : "\n\n";
      int columns = random.nextInt(2, 5);
      double[] values =
          random
              .ints(columns * random.nextLong(1, 6), -9999, 9999)
              .mapToDouble(i -> i / 4.0)
              .toArray();
      var text = new StringBuilder(random.nextBoolean() ? "A title" + end : "");
      for (int i = -columns; i < values.length; i++) {
        text.append(quote)
            .append(i < 0 ? "c" + i : String.valueOf(values[i]).replace(".", mark))
            .append(quote);
        text.append((i + 1) % columns == 0 ? end : delimiter);
      }
      assertArrayEquals(
          values, Csv.of(file(text.toString())).read().numbers().toDoubleArray(), text::toString);
    }
  }
}
