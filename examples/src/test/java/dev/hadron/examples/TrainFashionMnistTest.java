package dev.hadron.examples;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.hadron.NDArray;
import dev.hadron.gluon.Layer;
import dev.hadron.gluon.data.Batch;
import dev.hadron.gluon.data.DataLoader;
import dev.hadron.gluon.data.vision.Idx;
import dev.hadron.gluon.metric.Accuracy;
import dev.hadron.testing.Scoped;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Scoped
@Tag("slow")
class TrainFashionMnistTest {
  private static final Path FULL_SET = Path.of("/usr/share/datasets/fashion-mnist");
  private static final Path SAMPLE = Path.of("src/main/resources/fashion-mnist-sample");

  @TempDir Path folder;

  private Run run(Object... options) {
    return Run.training("train-fashion-mnist", folder, options);
  }

  @Test
  void learnsTheSampleAndSavesAModelThatScoresTheSame() throws IOException {
    List<String> lines =
        run("--epochs", 2, "--profile", folder.resolve("trace.json")).succeeded().out();
    assertEquals(
        "data: the bundled sample of Fashion-MNIST (5,500 training and 1,000 test images)",
        lines.getFirst());
    assertTrue(lines.get(1).startsWith("back end: "));
    assertTrue(
        Files.readString(folder.resolve("trace.json")).contains("\"_backward_Convolution\""));
    try (Layer net = TrainFashionMnist.network()) {
      net.loadParameters(folder.resolve("fashion-mnist.params"));
      double accuracy = accuracy(net);
      assertEquals(String.format(Locale.ROOT, "test accuracy: %.4f", accuracy), lines.getLast());
      assertTrue(accuracy > 0.8, lines.getLast());
      assertTheExportPredictsAs(net);
    }
  }

  private static double accuracy(Layer net) {
    try (var loader = DataLoader.of(FashionMnist.sample().test(), 64);
        var accuracy = Accuracy.of()) {
      for (Batch batch : loader) {
        accuracy.update(net.apply(batch.data()), batch.label());
      }
      return accuracy.value();
    }
  }

  private void assertTheExportPredictsAs(Layer net) {
    Path image = folder.resolve("fashion-mnist-images/0-ankle-boot.png");
    NDArray expected = net.apply(FashionMnist.sample().test().get(0).data()).softmax(1).get(0);
    assertEquals(
        List.of(
            String.format(
                Locale.ROOT, "%s: Ankle boot (%.1f%%)", image, 100 * expected.get(9).item())),
        Run.of("predict", folder.resolve("fashion-mnist"), image, "--top=1").out());
  }

  @Test
  void aMissingOrTruncatedFileIsNamedInOneLine() throws IOException {
    Path images = folder.resolve("train-images-idx3-ubyte.gz");
    assertEquals(
        "error: cannot read " + images + ": no such file or folder",
        run("--data", folder).refusal());
    Files.write(
        images, Arrays.copyOf(Files.readAllBytes(SAMPLE.resolve(images.getFileName())), 100_000));
    assertEquals(
        "error: cannot read " + images + ": the file is truncated",
        run("--data", folder).refusal());
  }

  @Test
  void theSampleIsSmallAndIsTheStartOfTheRealSplits() throws IOException {
    assumeTrue(
        Files.isDirectory(FULL_SET) || Boolean.getBoolean("hadron.test.requireAll"),
        "needs Debian's dataset-fashion-mnist");
    try (Stream<Path> files = Files.list(SAMPLE)) {
      List<Path> parts = files.filter(file -> file.toString().endsWith(".gz")).toList();
      assertEquals(4, parts.size());
      assertTrue(parts.stream().mapToLong(part -> part.toFile().length()).sum() < 3_000_000);
      for (Path part : parts) {
        NDArray sample = Idx.read(part);
        assertEquals(
            0,
            Idx.read(FULL_SET.resolve(part.getFileName()))
                .slice(0, 0, sample.shape().get(0))
                .ne(sample)
                .sum()
                .item());
      }
    }
  }
}
