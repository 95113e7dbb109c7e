package dev.hadron.gluon.zoo;

import static java.util.Objects.requireNonNull;

import dev.hadron.gluon.Layer;
import dev.hadron.gluon.nn.Activation;
import dev.hadron.gluon.nn.BatchNorm;
import dev.hadron.gluon.nn.Conv2D;
import dev.hadron.gluon.nn.Dense;
import dev.hadron.gluon.nn.Dropout;
import dev.hadron.gluon.nn.Flatten;
import dev.hadron.gluon.nn.MaxPool2D;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The networks without branches, which end in two wide dense layers. */
final class PlainNets {
  /** The number of convolutions in each stage, by depth. */
  static final Map<Integer, List<Integer>> VGG_STAGES =
      Map.of(
          11,
          List.of(1, 1, 2, 2, 2),
          13,
          List.of(2, 2, 2, 2, 2),
          16,
          List.of(2, 2, 3, 3, 3),
          19,
          List.of(2, 2, 4, 4, 4));

  private static final List<Integer> VGG_FILTERS = List.of(64, 128, 256, 512, 512);

  private PlainNets() {}

  /**
   * Simonyan and Zisserman, "Very deep convolutional networks for large-scale image recognition"
   * (2014).
   */
  static List<Layer> vgg(int depth, boolean normalizes) {
    List<Integer> counts = requireNonNull(VGG_STAGES.get(depth));
    var layers = new ArrayList<Layer>();
    for (int stage = 0; stage < counts.size(); stage++) {
      for (int i = 0; i < counts.get(stage); i++) {
        layers.add(Conv2D.of(VGG_FILTERS.get(stage), 3).padding(1));
        if (normalizes) {
          layers.add(BatchNorm.of());
        }
        layers.add(Activation.relu());
      }
      layers.add(MaxPool2D.of(2));
    }
    return withDenseLayers(layers);
  }

  /** Krizhevsky, "One weird trick for parallelizing convolutional neural networks" (2014). */
  static List<Layer> alexNet() {
    return withDenseLayers(
        List.of(
            rectified(64, 11).stride(4).padding(2),
            MaxPool2D.of(3).stride(2),
            rectified(192, 5),
            MaxPool2D.of(3).stride(2),
            rectified(384, 3),
            rectified(256, 3),
            rectified(256, 3),
            MaxPool2D.of(3).stride(2),
            Flatten.of()));
  }

  private static Conv2D rectified(int filters, int size) {
    return Conv2D.of(filters, size).padding(size / 2).activation(Activation.relu());
  }

  private static List<Layer> withDenseLayers(List<Layer> convolutional) {
    var layers = new ArrayList<>(convolutional);
    for (int i = 0; i < 2; i++) {
      layers.addAll(List.of(Dense.of(4096).activation(Activation.relu()), Dropout.of(0.5)));
    }
    return layers;
  }
}
