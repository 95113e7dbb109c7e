package dev.hadron.examples;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.hadron.gluon.data.table.Csv;
import dev.hadron.gluon.data.table.Table;
import dev.hadron.testing.Scoped;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Scoped
class LstmClassifierTest {
  @TempDir Path folder;

  @Test
  void learnsSentencesOfDifferentLengths() throws IOException {
    Path table =
        Files.writeString(
            folder.resolve("reviews.csv"),
            "label,text\n"
                + "yes,good\nno,not good\nno,it was bad\nyes,it was not bad\n".repeat(10));
    Run run =
        Run.training("lstm", folder, "--data", table, "--epochs", 20, "--device", "cpu:1")
            .succeeded();
    run.assertLossFallsTo(0.2);
    assertEquals(1.0, run.perEpoch("validation .* accuracy").getLast());
  }

  @Test
  void theSyntheticReviewsAreATableOfTwoClasses() {
    Table reviews = Csv.of(SyntheticData.reviews(folder)).read();
    assertEquals(List.of("text", "label"), reviews.columns());
    assertEquals(List.of("negative", "positive"), reviews.classes("label"));
  }
}
