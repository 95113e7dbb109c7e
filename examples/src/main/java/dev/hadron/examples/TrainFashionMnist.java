package dev.hadron.examples;

import dev.hadron.Context;
import dev.hadron.Hadron;
import dev.hadron.NDArray;
import dev.hadron.gluon.Initializer;
import dev.hadron.gluon.Layer;
import dev.hadron.gluon.Trainer;
import dev.hadron.gluon.data.DataLoader;
import dev.hadron.gluon.data.Dataset;
import dev.hadron.gluon.image.ImageModelInfo;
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
import dev.hadron.gluon.optim.Decay;
import dev.hadron.gluon.train.Estimator;
import dev.hadron.profiler.Profiler;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Trains a convolutional network to tell ten kinds of clothing apart. */
@Command(
    name = "train-fashion-mnist",
    description =
        "Trains a convolutional network on Fashion-MNIST, for 8 epochs on the sample or 3 on"
            + " --data, exports it, and prints its test accuracy.")
final class TrainFashionMnist extends Training {
  private static final int BATCH_SIZE = 64;

  @Option(names = "--data", paramLabel = "DIR", description = FashionMnist.HELP)
  @Nullable Path data;

  @Option(
      names = "--profile",
      paramLabel = "FILE",
      description = "Write a Chrome trace of the training's operators.")
  @Nullable Path profile;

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
  void run(Context device) {
    FashionMnist images = data == null ? FashionMnist.sample() : FashionMnist.read(data);
    print("data: %s", images);
    print(
        "back end: %s",
        device.isGpu() ? device + ". " + Hadron.describeGpus() : Hadron.describeCpu());
    try (Layer net = network();
        var trainer = new Trainer(net.parameters(), Adam.of(2e-3));
        var train = DataLoader.of(images.train(), BATCH_SIZE).shuffle().to(device)) {
      net.to(device);
      net.initialize(Initializer.xavier());
      net.hybridize();
      int passes = epochsOr(data == null ? 8 : 3);
      trainer.setSchedule(Decay.linear((long) passes * train.size()));
      var estimator =
          Estimator.of(net, SoftmaxCrossEntropy.of(), trainer).metric(Accuracy::of).showProgress();
      try (var _ = profile == null ? null : Profiler.start(profile)) {
        estimator.fit(train, passes);
      }
      if (profile != null) {
        print("trace: %s", profile);
      }
      save(net, images.test());
      try (var test = DataLoader.of(images.test(), BATCH_SIZE)) {
        print("test accuracy: %.4f", estimator.evaluate(test).get("accuracy"));
      }
    }
  }

  private void save(Layer net, Dataset test) {
    Path model = out.resolve("fashion-mnist.params");
    net.saveParameters(model);
    print("model: %s", model);
    Path prefix = out.resolve("fashion-mnist");
    net.export(prefix, NDArray.zeros(1, 1, 28, 28));
    ImageModelInfo.of(FashionMnist.PREPROCESSING, FashionMnist.LABELS)
        .save(Path.of(prefix + "-image.json"));
    Path samples = SampleImages.write(test, out.resolve("fashion-mnist-images"));
    print("export: %s-symbol.json", prefix);
    print("try: examples/run predict %s %s/*.png", prefix, samples);
  }
}
