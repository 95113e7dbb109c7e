package dev.hadron.examples;

import static dev.hadron.examples.PredictTest.CHECKPOINT;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.hadron.testing.Scoped;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Scoped
class InspectTest {
  @TempDir Path folder;

  private Path graph() throws IOException {
    return Files.copy(CHECKPOINT.resolve("model-symbol.json"), folder.resolve("net.json"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"data=5x1x28x28", "5,1,28,28", "data=(5, 1, 28, 28)"})
  void infersShapesFromAnInput(String input) throws IOException {
    Run run = Run.of("inspect", graph(), "--input", input);
    assertEquals(0, run.status(), run.toString());
    assertTrue(
        run.out().stream()
            .anyMatch(line -> line.contains("SoftmaxOutput") && line.contains("(5, 10)")),
        run.toString());
    assertEquals("unsupported operators: none", run.out().getLast());
  }

  @Test
  void takesTheShapeFromTheStoredPreprocessing() {
    Run run = Run.of("inspect", ColourModel.export(folder));
    assertTrue(run.out().toString().contains("(1, 3, 1, 1)"), run.toString());
  }

  @Test
  void listsEveryUnsupportedOperator() throws IOException {
    Path file = graph();
    Files.writeString(
        file,
        Files.readString(file)
            .replace("\"LRN\"", "\"_contrib_quantize\"")
            .replace("\"Dropout\"", "\"Odd\\u001b[2J\""));
    Run run = Run.of("inspect", file);
    assertEquals(0, run.status(), run.toString());
    assertTrue(
        run.out().getLast().matches("unsupported operators: .*_contrib_quantize.*"),
        run.toString());
    assertTrue(run.out().getLast().contains("Odd"), run.toString());
    assertFalse(run.toString().contains("\033"));
  }

  @Test
  void dotIsAloneOnStandardOutput() {
    Run run = Run.of("inspect", CHECKPOINT, "--dot");
    assertTrue(run.out().getFirst().startsWith("digraph"), run.toString());
    assertEquals("}", run.out().getLast());
    assertEquals(List.of("unsupported operators: none"), run.err());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          image=1x2 | error: the model has no input 'image'. Its inputs are [data]
          data=1x-2 | error: --input takes sizes such as 1x3x224x224, but it is '1x-2'
          """)
  void aWrongInputIsExplained(String input, String error) {
    assertEquals(
        new Run(1, List.of(), List.of(error)), Run.of("inspect", CHECKPOINT, "--input", input));
  }

  @Test
  void aDamagedGraphIsNamedInOneLine() throws IOException {
    Path file = graph();
    Files.writeString(file, Files.readString(file).substring(0, 500));
    Run run = Run.of("inspect", file);
    assertEquals(1, run.status());
    assertEquals(1, run.err().size(), run.toString());
    assertTrue(run.errors().getFirst().contains(file.toString()), run.toString());
  }
}
