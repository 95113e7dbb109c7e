package dev.hadron.benchmarks;

import dev.hadron.NDArray;
import dev.hadron.gluon.Initializer;
import dev.hadron.gluon.Layer;
import dev.hadron.gluon.Predictor;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Exports ResNet-50, and times new JVMs from their launch until they have predicted with it. */
public final class FirstPrediction {
  private static final int LAUNCHES = 5;
  private static final String SYMBOL = "model-symbol.json";
  private static final String PARAMETERS = "model-0000.params";

  private FirstPrediction() {}

  /** Prints the median. */
  public static void main(String[] args) throws IOException, InterruptedException {
    Path folder = Files.createTempDirectory("hadron-");
    try {
      try (Layer net = Networks.resnet50()) {
        net.initialize(Initializer.xavier());
        net.export(folder.resolve("model"), image());
      }
      var times = new ArrayList<Double>();
      for (int launch = 0; launch < LAUNCHES; launch++) {
        times.add(millisToPredict(folder));
      }
      Benchmarks.report("first-prediction", "hadron", Stopwatch.median(times));
    } finally {
      for (Path each : List.of(folder.resolve(SYMBOL), folder.resolve(PARAMETERS), folder)) {
        Files.deleteIfExists(each);
      }
    }
  }

  private static double millisToPredict(Path folder) throws IOException, InterruptedException {
    List<String> options = ManagementFactory.getRuntimeMXBean().getInputArguments();
    long start = System.nanoTime();
    Process process = NewJvm.start(options, Server.class, folder.toString());
    try (var lines = process.inputReader()) {
      boolean hasPredicted = lines.readLine() != null;
      long nanos = System.nanoTime() - start;
      if (process.waitFor() != 0 || !hasPredicted) {
        throw new IllegalStateException("the prediction failed");
      }
      return (double) nanos / 1e6;
    }
  }

  private static NDArray image() {
    return NDArray.of(new float[3 * 224 * 224], 1, 3, 224, 224);
  }

  /** What each new JVM does. */
  static final class Server {
    private Server() {}

    public static void main(String[] args) {
      try (var predictor = Predictor.load(Path.of(args[0], SYMBOL), Path.of(args[0], PARAMETERS))) {
        System.out.println(predictor.predict(image()).toFloatArray()[0]);
      }
    }
  }
}
