package dev.hadron.examples;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.hadron.NDArray;
import dev.hadron.NDArrays;
import dev.hadron.testing.Scoped;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Scoped
class PredictTest {
  static final Path CHECKPOINT = Path.of("src/test/resources/mxnet-checkpoint");
  private static final Path IMAGE = CHECKPOINT.resolve("image.png");

  @TempDir Path folder;
  private Path model;
  private Path green;

  @BeforeEach
  void export() throws IOException {
    model = ColourModel.export(folder, "red", "green", "blue");
    green = Files.write(folder.resolve("green.png"), ColourModel.png(0x00FF33, 9));
  }

  @Test
  void findsTheModelByAnyOfItsNamesAndTurnsLogitsIntoProbabilities() {
    for (Object name : List.of(model, model + "-symbol.json", folder)) {
      Run run = Run.of("predict", name, green);
      // The softmax of (0, 1, 0.2).
      assertEquals(List.of(green + ": green (55.0%); blue (24.7%); red (20.2%)"), run.out());
      assertEquals(0, run.status());
    }
  }

  @Test
  void optionsChangeWhatIsStored() throws IOException {
    Path labels = Files.writeString(folder.resolve("synset.txt"), "rot\r\ngrün\r\nblau\r\n");
    assertEquals(
        List.of(green + ": grün (250.0); blau (51.0)"),
        Run.of(
                "predict",
                model,
                green,
                "--labels",
                labels,
                "--raw",
                "--top=2",
                "--divide-by=1",
                "--mean=0,5,0")
            .out());
  }

  @Test
  void mxnetsSoftmaxIsNotAppliedAgain() {
    NDArray expected =
        NDArrays.load(CHECKPOINT.resolve("outputs.params")).get("softmax_output").get(0);
    Run run =
        Run.of(
            "predict",
            CHECKPOINT,
            IMAGE,
            "--gray",
            "--size=28",
            "--mean=0.25",
            "--std=0.5",
            "--top=1");
    assertEquals(
        List.of(
            String.format(
                Locale.ROOT,
                "%s: class %.0f (%.1f%%)",
                IMAGE,
                expected.argmax(0).item(),
                100 * expected.max().item())),
        run.out(),
        run.toString());
  }

  @Test
  void goesOnAfterBadFiles() throws IOException {
    Path empty = Files.createFile(folder.resolve("empty.png"));
    Path missing = folder.resolve("missing.png");
    Run run = Run.of("predict", model, empty, missing, green, "--top=1");
    assertEquals(1, run.status());
    assertEquals(List.of(green + ": green (55.0%)"), run.out());
    assertEquals(
        List.of(
            "error: cannot decode " + empty + ": it is empty",
            "error: cannot read " + missing + ": no such file or folder"),
        run.errors());
  }

  @Test
  void aLabelCannotControlTheTerminal() {
    ColourModel.export(folder, "red", "\033[2J\n$1 緑", "blue");
    assertEquals(
        List.of(green + ": \\u001b[2J\\u000a$1 緑 (55.0%)"),
        Run.of("predict", model, green, "--top=1").out());
  }

  @Test
  void takesTheLastEpoch() throws IOException {
    Files.copy(folder.resolve("colours-0000.params"), folder.resolve("colours-9999.params"));
    Path last =
        Files.move(folder.resolve("colours-0000.params"), folder.resolve("colours-10000.params"));
    assertEquals(
        "model: " + model + "-symbol.json with " + last,
        Run.of("predict", model, green).err().getFirst());
  }

  @Test
  void missingFilesAndWrongLabelsAreNamed() throws IOException {
    assertRefused(
        "cannot find " + model + "s or " + model + "s-symbol.json",
        Run.of("predict", model + "s", green));
    assertRefused(green + " is not a model's graph", Run.of("predict", green, green));
    ColourModel.export(folder, "red", "green");
    assertRefused(
        model + "-image.json has 2 labels, but the model has 3 classes",
        Run.of("predict", model, green));
    Files.delete(folder.resolve("colours-0000.params"));
    assertRefused("cannot find " + model + "-0000.params", Run.of("predict", model, green));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          --gray                      | Give --size or --crop
          --gray --size=64            | the model does not take images as (1, 1, 64, 64)
          --gray --imagenet           | --gray contradicts --imagenet
          --size=28x                  | --size takes sizes such as 224 or 320x240, but it is '28x'
          --size=28 --shorter-side=28 | give --size or --shorter-side, not both
          --top=0                     | --top must be at least 1
          """)
  void aWrongOptionIsExplained(String options, String problem) {
    assertRefused(
        problem,
        Run.of(
            Stream.concat(Stream.of("predict", CHECKPOINT, IMAGE), Stream.of(options.split(" ")))
                .toArray()));
  }

  private static void assertRefused(String problem, Run run) {
    assertEquals(1, run.status(), run.toString());
    assertEquals(List.of(), run.out());
    assertEquals(1, run.errors().size(), run.toString());
    assertTrue(run.errors().getFirst().contains(problem), run.toString());
  }
}
