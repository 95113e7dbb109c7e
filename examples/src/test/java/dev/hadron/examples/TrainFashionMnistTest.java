package dev.hadron.examples;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.hadron.NDArray;
import dev.hadron.gluon.Layer;
import dev.hadron.gluon.data.Idx;
import dev.hadron.internal.base.CallSite;
import dev.hadron.testing.Scoped;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Scoped
class TrainFashionMnistTest {
  private static final Path FULL_SET = Path.of("/usr/share/datasets/fashion-mnist");
  private static final Path SAMPLE = Path.of("src/main/resources/fashion-mnist-sample");

  @TempDir Path folder;
  private final StringWriter out = new StringWriter();
  private final StringWriter errors = new StringWriter();

  private int run(String... options) {
    CallSite.enable(false); // the kit restores this; a whole training needs no stack traces
    String[] arguments =
        Stream.concat(
                Stream.of("train-fashion-mnist", "--out", folder.toString()), Stream.of(options))
            .toArray(String[]::new);
    return Examples.commandLine()
        .setOut(new PrintWriter(out, true))
        .setErr(new PrintWriter(errors, true))
        .execute(arguments);
  }

  @Test
  void learnsTheSampleAndSavesAModelThatScoresTheSame() throws IOException {
    assertEquals(
        0,
        run("--epochs", "2", "--profile", folder.resolve("trace.json").toString()),
        errors.toString());
    List<String> lines = out.toString().lines().toList();
    assertEquals(
        "data: the bundled sample of Fashion-MNIST (5,500 training and 1,000 test images)",
        lines.getFirst());
    assertTrue(lines.get(1).startsWith("back end: "));
    assertTrue(
        Files.readString(folder.resolve("trace.json")).contains("\"_backward_Convolution\""));
    try (Layer net = TrainFashionMnist.network()) {
      net.loadParameters(folder.resolve("fashion-mnist.params"));
      double accuracy = TrainFashionMnist.accuracy(net, FashionMnist.sample().test());
      assertEquals(String.format(Locale.ROOT, "test accuracy: %.4f", accuracy), lines.getLast());
      assertTrue(accuracy > 0.8, lines.getLast());
      assertTheExportPredictsAs(net);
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
    assertEquals(1, run("--data", folder.toString()));
    Files.write(
        images, Arrays.copyOf(Files.readAllBytes(SAMPLE.resolve(images.getFileName())), 100_000));
    assertEquals(1, run("--data", folder.toString()));
    assertEquals(
        List.of(
            "error: cannot read " + images + ": no such file or folder",
            "error: cannot read " + images + ": the file is truncated"),
        errors.toString().lines().toList());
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
