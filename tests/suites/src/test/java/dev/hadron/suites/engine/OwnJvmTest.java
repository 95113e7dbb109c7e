package dev.hadron.suites.engine;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.hadron.Autograd;
import dev.hadron.Context;
import dev.hadron.Hadron;
import dev.hadron.Memory;
import dev.hadron.NDArray;
import dev.hadron.NDArrays;
import dev.hadron.Shape;
import dev.hadron.engine.Engine;
import dev.hadron.gluon.Initializer;
import dev.hadron.gluon.Trainer;
import dev.hadron.gluon.data.Batch;
import dev.hadron.gluon.data.DataLoader;
import dev.hadron.gluon.data.Dataset;
import dev.hadron.gluon.loss.SoftmaxCrossEntropy;
import dev.hadron.gluon.nn.BatchNorm;
import dev.hadron.gluon.nn.Conv2D;
import dev.hadron.gluon.nn.Dense;
import dev.hadron.gluon.nn.Sequential;
import dev.hadron.gluon.optim.Adam;
import dev.hadron.ops.Sampling;
import dev.hadron.suites.support.OwnJvm;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What only a JVM of its own can show: properties, warnings, limits and exit. */
@Tag("slow")
class OwnJvmTest {
  @TempDir Path folder;

  /** The programs. */
  public static final class Program {
    private Program() {}

    public static void main(String[] args) {
      switch (args[0]) {
        case "describe" ->
            System.out.println(
                NDArray.ones(64, 64).matmul(NDArray.ones(64, 64)).max().item()
                    + " naive="
                    + Engine.get().isNaive()
                    + " budget="
                    + Memory.stats(Context.cpu()).budgetBytes()
                    + " "
                    + Hadron.describeCpu());
        case "exit-with-work-queued" -> {
          NDArray done = NDArray.ones(1).add(1);
          done.waitToRead();
          Runtime.getRuntime()
              .addShutdownHook(
                  new Thread(
                      () -> {
                        NDArrays.save(Path.of("saved"), Map.of("x", done.broadcastTo(2)));
                        System.out.println(
                            "read in a hook: "
                                + NDArrays.load(Path.of("saved")).get("x").get(1).item());
                      }));
          NDArray x = NDArray.ones(400, 400);
          IntStream.range(0, 100).forEach(_ -> x.matmul(x));
        }
        case "multiply" -> {
          NDArray left = NDArray.ones(128, 1024);
          NDArray right = NDArray.ones(1024, 40);
          IntStream.range(0, 5000).forEach(_ -> left.matmul(right).close());
          NDArray vector = NDArray.ones(1024);
          IntStream.range(0, 5000).forEach(_ -> left.matmul(vector).close());
          IntStream.range(0, 5000).forEach(_ -> vector.matmul(left.transpose()).close());
          System.out.println("sum " + left.matmul(right).max().item());
        }
        case "sample" -> {
          Sampling.seed(7);
          Shape shape = Shape.of(300_000);
          Stream.of(
                  Sampling.normal(0, 1, shape),
                  Sampling.gamma(0.5, 1, shape),
                  Sampling.poisson(40, shape),
                  Sampling.shuffle(Sampling.randint(0, 99, shape)))
              .forEach(
                  numbers ->
                      System.out.println("digest " + Arrays.hashCode(numbers.toDoubleArray())));
        }
        case "train" -> {
          var net = Sequential.of(Conv2D.of(4, 3), BatchNorm.of(), Dense.of(3));
          net.initialize(Initializer.xavier());
          net.hybridize();
          var trainer = new Trainer(net.parameters(), Adam.of(0.1));
          for (Batch batch :
              DataLoader.of(Dataset.of(NDArray.ones(4, 1, 8, 8), NDArray.zeros(4)), 2)) {
            trainer.minimize(
                Autograd.record(
                    () ->
                        SoftmaxCrossEntropy.of()
                            .apply(net.apply(batch.data()), batch.label())
                            .mean()));
          }
          System.out.println(
              "trained on " + Hadron.describeCpu() + " in " + Trainer.class.getModule());
        }
        default -> {
          NDArray beyondTheHeap = NDArray.ones(100_000_000);
          System.out.println(
              NDArray.ones(90, 90)
                  .matmul(NDArray.ones(90, 90))
                  .max()
                  .add(beyondTheHeap.min())
                  .item());
        }
      }
    }
  }

  private String run(String program, String... options) throws IOException, InterruptedException {
    return OwnJvm.run(OwnJvm.of(folder, Program.class, program, options));
  }

  @Test
  void propertiesChooseTheEngineAndOneLineNamesTheMissingFlag() throws Exception {
    List<String> lines =
        run(
                "describe",
                "-Dhadron.engine=naive",
                "-Dhadron.backends=jvm",
                "-Dhadron.threads=3",
                "-Dhadron.memory=1m")
            .lines()
            .toList();
    assertEquals(2, lines.size(), lines.toString());
    assertTrue(lines.get(0).contains("--add-modules jdk.incubator.vector"), lines.get(0));
    assertEquals(
        "64.0 naive=true budget=1048576 JVM kernels (plain loops), 3 threads", lines.get(1));
  }

  @Test
  void oneSeedGivesTheSameNumbersOnAnyNumberOfThreads() throws Exception {
    var digests = new ArrayList<List<String>>();
    for (int threads : List.of(1, 5)) {
      digests.add(
          run("sample", "-Dhadron.backends=jvm", "-Dhadron.threads=" + threads)
              .lines()
              .filter(line -> line.startsWith("digest"))
              .toList());
    }
    assertEquals(4, digests.getFirst().size());
    assertEquals(digests.getFirst(), digests.getLast());
  }

  @Test
  @Tag("dnnl")
  void ifOneDnnCannotLoadOneLineSaysWhyAndTheJvmKernelsRun() throws Exception {
    String output = run("describe", "-Dorg.bytedeco.javacpp.platform=ios-arm64");
    assertEquals(
        1, output.lines().filter(line -> line.contains("oneDNN cannot be loaded")).count(), output);
    assertTrue(
        output.lines().toList().getLast().matches("64.0 naive=false budget=\\d+ JVM kernels.*"),
        output);
  }

  @Test
  @Tag("dnnl")
  void trainsOnTheModulePathWithTheDocumentedFlags() throws Exception {
    String modules =
        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
            .filter(
                entry ->
                    entry.matches(
                        ".*(engine-core|engine-dnnl|engine-cuda|jcuda|gluon-api|bytedeco|jackson-core|slf4j|jspecify"
                            + "|twelvemonkeys|progressbar|jline|commons-).*"))
            .collect(Collectors.joining(File.pathSeparator));
    String output =
        run(
            "train",
            "-p",
            modules,
            "--add-modules",
            "ALL-MODULE-PATH,jdk.incubator.vector",
            "--enable-native-access=dev.hadron.dnnl,org.bytedeco.javacpp,org.bytedeco.dnnl,org.bytedeco.opencl");
    List<String> lines = output.lines().filter(line -> !line.contains("incubator")).toList();
    assertEquals(2, lines.size(), output);
    // The tests' own back end is outside the modules that core exports its seam to.
    assertTrue(lines.get(0).matches(".*A back end cannot be used.*StreamBackend.*"), output);
    assertTrue(lines.get(1).matches("trained on .* in module dev.hadron.gluon"), output);
  }

  @Test
  @Tag("dnnl")
  void aSamplersSignalsDuringLongProductsHarmNothing() throws Exception {
    assertTrue(
        run(
                "multiply",
                "-XX:StartFlightRecording=jdk.CPUTimeSample#enabled=true,jdk.CPUTimeSample#throttle=1ms")
            .contains("sum 1024.0"));
  }

  @Test
  void theJvmExitsCleanlyWithWorkQueued() throws Exception {
    assertTrue(run("exit-with-work-queued", "-Dhadron.lanes=2").contains("read in a hook: 2.0"));
  }

  @Test
  void theHeapsSizeDoesNotLimitArrays() throws Exception {
    assertTrue(run("large", "-Xmx48m").strip().endsWith("91.0"));
  }
}
