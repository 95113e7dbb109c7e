package dev.hadron.examples;

import static java.util.Objects.requireNonNull;

import dev.hadron.Autograd;
import dev.hadron.Hadron;
import dev.hadron.NDArray;
import dev.hadron.Scope;
import dev.hadron.gluon.Initializer;
import dev.hadron.gluon.Layer;
import dev.hadron.gluon.Trainer;
import dev.hadron.gluon.data.Batch;
import dev.hadron.gluon.data.DataLoader;
import dev.hadron.gluon.data.Dataset;
import dev.hadron.gluon.image.ImageModelInfo;
import dev.hadron.gluon.loss.Loss;
import dev.hadron.gluon.loss.SoftmaxCrossEntropy;
import dev.hadron.gluon.metric.Accuracy;
import dev.hadron.gluon.nn.Activation;
import dev.hadron.gluon.nn.BatchNorm;
import dev.hadron.gluon.nn.Conv2D;
import dev.hadron.gluon.nn.Dense;
import dev.hadron.gluon.nn.Dropout;
import dev.hadron.gluon.nn.Flatten;
import dev.hadron.gluon.nn.MaxPool2D;
import dev.hadron.gluon.nn.Sequential;
import dev.hadron.gluon.optim.Adam;
import dev.hadron.ops.Sampling;
import dev.hadron.profiler.Profiler;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Trains a convolutional network to tell ten kinds of clothing apart. */
@Command(
    name = "train-fashion-mnist",
    sortOptions = false,
    sortSynopsis = false,
    description =
        "Trains a convolutional network on Fashion-MNIST, exports it, and prints its test"
            + " accuracy.")
final class TrainFashionMnist implements Callable<Integer> {
  private static final int BATCH_SIZE = 64;
  private static final double LEARNING_RATE = 2e-3;
  private static final Loss LOSS = SoftmaxCrossEntropy.of();

  @Option(
      names = "--data",
      paramLabel = "DIR",
      description =
          "A folder with the four IDX files, compressed or not. Debian's dataset-fashion-mnist has"
              + " them in /usr/share/datasets/fashion-mnist. By default, a small sample is used.")
  @Nullable Path data;

  @Option(
      names = "--epochs",
      paramLabel = "N",
      description = "Passes over the training images (default: 3, or 8 on the sample).")
  @Nullable Integer epochs;

  @Option(
      names = "--profile",
      paramLabel = "FILE",
      description = "Write a Chrome trace of the training's operators.")
  @Nullable Path profile;

  @Option(
      names = "--out",
      paramLabel = "DIR",
      description = "Where to save the model and a few test images (default: out).")
  Path out = Path.of("out");

  @Option(
      names = "--seed",
      paramLabel = "N",
      description = "The seed of the weights, the order and the dropout (default: 0).")
  long seed;

  @Spec @Nullable CommandSpec command;

  static Layer network() {
    return Sequential.of(
        Conv2D.of(32, 3).padding(1).noBias(),
        BatchNorm.of(),
        MaxPool2D.of(2),
        Activation.relu(),
        Conv2D.of(64, 3).padding(1).noBias(),
        BatchNorm.of(),
        MaxPool2D.of(2),
        Activation.relu(),
        Flatten.of(),
        Dense.of(128),
        Activation.relu(),
        Dropout.of(0.25),
        Dense.of(FashionMnist.CLASSES));
  }

  @Override
  public Integer call() {
    PrintWriter console = requireNonNull(command).commandLine().getOut();
    int passes = epochs != null ? epochs : data == null ? 8 : 3;
    if (passes < 1) {
      throw new IllegalArgumentException("--epochs must be at least 1, but it is " + passes);
    }
    Sampling.seed(seed);
    try (var _ = Scope.open();
        Layer net = network()) {
      FashionMnist images = data == null ? FashionMnist.sample() : FashionMnist.read(data);
      Path model = createFolder(out).resolve("fashion-mnist.params");
      console.println("data: " + images);
      console.println("back end: " + Hadron.describeCpu());

      net.initialize(Initializer.xavier());
      net.hybridize();
      try (var _ = profile == null ? null : Profiler.start(profile)) {
        train(net, images.train(), passes, console);
      }
      if (profile != null) {
        console.println("trace: " + profile);
      }
      net.saveParameters(model);
      console.println("model: " + model);
      Path prefix = out.resolve("fashion-mnist");
      net.export(prefix, NDArray.zeros(1, 1, 28, 28));
      ImageModelInfo.of(FashionMnist.PREPROCESSING, FashionMnist.LABELS)
          .save(Path.of(prefix + "-image.json"));
      Path samples = createFolder(out.resolve("fashion-mnist-images"));
      SampleImages.write(images.test(), samples);
      console.println("export: " + prefix + "-symbol.json");
      console.println("try: examples/run predict " + prefix + " " + samples + "/*.png");
      console.printf(Locale.ROOT, "test accuracy: %.4f%n", accuracy(net, images.test()));
    }
    return 0;
  }

  private static void train(Layer net, Dataset dataset, int epochs, PrintWriter console) {
    try (var loader = DataLoader.of(dataset, BATCH_SIZE).shuffle();
        var trainer = new Trainer(net.parameters(), Adam.of(LEARNING_RATE))) {
      double steps = (double) epochs * loader.size();
      long step = 0;
      for (int epoch = 1; epoch <= epochs; epoch++) {
        try (var progress = new Progress("epoch " + epoch + "/" + epochs, loader.size(), console)) {
          for (Batch batch : loader) {
            trainer.setLearningRate(LEARNING_RATE * (1 - (double) step++ / steps));
            try (var _ = Scope.open();
                var _ = Autograd.record()) {
              NDArray loss = LOSS.apply(net.apply(batch.data()), batch.label()).mean();
              trainer.minimize(loss);
              progress.step(loss.item());
            }
          }
        }
      }
    }
  }

  static double accuracy(Layer net, Dataset dataset) {
    try (var loader = DataLoader.of(dataset, BATCH_SIZE);
        var accuracy = new Accuracy()) {
      for (Batch batch : loader) {
        try (var _ = Scope.open()) {
          accuracy.update(net.apply(batch.data()), batch.label());
        }
      }
      return accuracy.value();
    }
  }

  /** Checked before training, so that a wrong folder does not cost the run. */
  private static Path createFolder(Path folder) {
    try {
      Files.delete(Files.createTempFile(Files.createDirectories(folder), "probe", null));
      return folder;
    } catch (IOException e) {
      throw new UncheckedIOException(
          "cannot write to the folder "
              + folder
              + (Files.isRegularFile(folder) ? ": it is a file" : ""),
          e);
    }
  }
}
