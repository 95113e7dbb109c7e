package dev.hadron.gluon.zoo;

import dev.hadron.gluon.Layer;
import dev.hadron.gluon.nn.Activation;
import dev.hadron.gluon.nn.BatchNorm;
import dev.hadron.gluon.nn.Conv2D;
import dev.hadron.gluon.nn.Flatten;
import dev.hadron.gluon.nn.GlobalPool;
import dev.hadron.gluon.nn.MaxPool2D;
import java.util.List;

/** What several networks are made of. */
final class Parts {
  private Parts() {}

  /** A square convolution with no bias, which at stride 1 keeps the image's size. */
  static Conv2D conv(int filters, int size) {
    return Conv2D.of(filters, size).padding(size / 2).noBias();
  }

  /** The start of ResNet and DenseNet, which quarters the height and the width. */
  static List<Layer> stem(int filters) {
    return List.of(
        conv(filters, 7).stride(2),
        BatchNorm.of(),
        Activation.relu(),
        MaxPool2D.of(3).stride(2).padding(1));
  }

  /** The end of a network whose blocks normalize their inputs. */
  static List<Layer> normalizedMeans() {
    return List.of(BatchNorm.of(), Activation.relu(), GlobalPool.average(), Flatten.of());
  }
}
