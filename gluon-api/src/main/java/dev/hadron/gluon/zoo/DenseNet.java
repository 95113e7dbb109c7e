package dev.hadron.gluon.zoo;

import static java.util.Objects.requireNonNull;

import dev.hadron.gluon.Layer;
import dev.hadron.gluon.nn.Activation;
import dev.hadron.gluon.nn.AvgPool2D;
import dev.hadron.gluon.nn.BatchNorm;
import dev.hadron.gluon.nn.Concatenate;
import dev.hadron.gluon.nn.Lambda;
import dev.hadron.gluon.nn.Sequential;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Huang et al., "Densely connected convolutional networks" (2016). */
final class DenseNet {
  /** The number of layers in each stage, by depth. */
  static final Map<Integer, List<Integer>> STAGES =
      Map.of(
          121,
          List.of(6, 12, 24, 16),
          161,
          List.of(6, 12, 36, 24),
          169,
          List.of(6, 12, 32, 32),
          201,
          List.of(6, 12, 48, 32));

  private DenseNet() {}

  static List<Layer> features(int depth) {
    int growth = depth == 161 ? 48 : 32;
    int channels = 2 * growth;
    List<Integer> counts = requireNonNull(STAGES.get(depth));
    var layers = new ArrayList<>(Parts.stem(channels));
    for (int stage = 0; stage < counts.size(); stage++) {
      if (stage > 0) {
        channels /= 2;
        layers.add(
            Sequential.of(
                BatchNorm.of(), Activation.relu(), Parts.conv(channels, 1), AvgPool2D.of(2)));
      }
      layers.add(
          Sequential.of(Stream.generate(() -> growing(growth)).limit(counts.get(stage)).toList()));
      channels += counts.get(stage) * growth;
    }
    layers.addAll(Parts.normalizedMeans());
    return layers;
  }

  private static Layer growing(int growth) {
    return Concatenate.of(
        1,
        Lambda.identity(),
        Sequential.of(
            BatchNorm.of(),
            Activation.relu(),
            Parts.conv(4 * growth, 1),
            BatchNorm.of(),
            Activation.relu(),
            Parts.conv(growth, 3)));
  }
}
