package dev.hadron.examples;

import dev.hadron.Context;
import dev.hadron.gluon.Initializer;
import dev.hadron.gluon.Layer;
import dev.hadron.gluon.SymbolBlock;
import dev.hadron.gluon.Trainer;
import dev.hadron.gluon.data.DataLoader;
import dev.hadron.gluon.data.vision.ImageFolder;
import dev.hadron.gluon.image.ImageModelInfo;
import dev.hadron.gluon.image.Preprocessing;
import dev.hadron.gluon.loss.SoftmaxCrossEntropy;
import dev.hadron.gluon.metric.Accuracy;
import dev.hadron.gluon.nn.Dense;
import dev.hadron.gluon.nn.Sequential;
import dev.hadron.gluon.optim.Adam;
import dev.hadron.gluon.train.Estimator;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Cuts a model that MXNet exported, freezes what is left, and trains a new head on it. */
@Command(
    name = "fine-tune",
    description =
        "Gives a LeNet from MXNet a new head, trains that on an image folder for 10 epochs, and"
            + " exports the result.")
final class FineTune extends Training {
  /** The last layer to keep. {@code examples/run inspect} lists a model's layers. */
  private static final String FEATURES = "dense0_relu_fwd";

  /** What the model was trained with. */
  private static final Preprocessing PREPROCESSING = FashionMnist.PREPROCESSING;

  @Option(
      names = "--data",
      paramLabel = "DIR",
      description =
          "A folder with a sub-folder of images for each class. By default, one is written to --out"
              + " from the sample of Fashion-MNIST.")
  @Nullable Path data;

  private static Layer frozenFeatures() {
    Path model = Bundled.folder("lenet-fashion");
    try (var whole =
        SymbolBlock.load(model.resolve("model-symbol.json"), model.resolve("model-0000.params"))) {
      Layer features = whole.cut(FEATURES).asLayer();
      features.setFrozen(true);
      return features;
    }
  }

  @Override
  void run(Context device) {
    Path root =
        data != null
            ? data
            : SampleImages.writeByKind(
                FashionMnist.sample().test(), out.resolve("fine-tune-images"));
    var images = ImageFolder.of(root).decoder(PREPROCESSING.decoder());
    print("data: %s (%,d images, classes %s)", root, images.size(), images.classes());

    var parts = split(images.transformData(PREPROCESSING::apply), root);
    try (Layer net = Sequential.of(frozenFeatures(), Dense.of(images.classes().size()));
        var trainer = new Trainer(net.parameters(), Adam.of(5e-3));
        var train = DataLoader.of(parts.train(), 16).shuffle();
        var validation = DataLoader.of(parts.test(), 16)) {
      net.to(device);
      net.initialize(Initializer.xavier()); // only the head, since the rest has its values
      net.hybridize();
      Estimator.of(net, SoftmaxCrossEntropy.of(), trainer)
          .metric(Accuracy::of)
          .validation(validation)
          .showProgress()
          .fit(train, epochsOr(10));

      Path prefix = out.resolve("fine-tune");
      net.export(prefix, parts.train().get(0).data());
      ImageModelInfo.of(PREPROCESSING, images.classes()).save(Path.of(prefix + "-image.json"));
      print("try: examples/run predict %s %s", prefix, images.file(0));
    }
  }
}
