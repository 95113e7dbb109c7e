package dev.hadron.gluon.zoo;

import dev.hadron.NDArray;
import dev.hadron.NDArrays;
import dev.hadron.Scope;
import dev.hadron.gluon.Layer;
import dev.hadron.gluon.Matching;
import dev.hadron.gluon.internal.Require;
import dev.hadron.gluon.nn.Sequential;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.IntFunction;

/**
 * A network of Gluon's model zoo, from (batch, 3, height, width) images to (batch, classes) scores.
 * Its parameters have MXNet's structural names and order. It comes without values: initialize it,
 * or load a file.
 */
public final class ZooModel extends Layer {
  private static final int IMAGENET_CLASSES = 1000;

  private final Sequential features;
  private final IntFunction<Layer> head;
  private final Layer output;

  private ZooModel(Sequential features, IntFunction<Layer> head, int classes) {
    this.features = child("features", features);
    this.head = head;
    output =
        child("output", head.apply(Require.atLeast("ZooModel", "number of classes", classes, 1)));
  }

  /** Returns the names that {@link #of} takes, which are those of Gluon's {@code get_model}. */
  public static List<String> names() {
    return List.copyOf(Catalogue.DESIGNS.keySet());
  }

  /** Returns a network, such as {@code resnet50_v1}, for ImageNet's 1,000 classes. */
  public static ZooModel of(String name) {
    return of(name, IMAGENET_CLASSES);
  }

  /** Returns a network for this many classes. */
  public static ZooModel of(String name, int classes) {
    Catalogue.Design design = Catalogue.DESIGNS.get(name.toLowerCase(Locale.ROOT));
    if (design == null) {
      throw new IllegalArgumentException(
          "ZooModel: no network is named '" + name + "'. The names are " + names());
    }
    return new ZooModel(Sequential.of(design.features().get()), design.head(), classes);
  }

  /** Returns all but the last layer that has parameters. */
  public Sequential features() {
    return features;
  }

  /** Returns what turns the features into scores. */
  public Layer output() {
    return output;
  }

  /**
   * Returns a network for fine-tuning, which shares these features and has a new output.
   * Initializing it leaves loaded features alone, and closing either network closes them.
   */
  public ZooModel withNewOutput(int classes) {
    return new ZooModel(features, head, classes);
  }

  /**
   * As {@link #loadParameters(Path)}, but also takes MXNet's older files and exports, whose names
   * are such as {@code resnetv10_conv0_weight}. Those are matched by their order.
   */
  public void loadMxnetParameters(Path file) {
    List<String> keys;
    try (var _ = Scope.open()) {
      keys = List.copyOf(NDArrays.load(file).keySet());
    }
    Map<String, String> structural = PrefixedNames.pair(file, keys, parameters().keySet());
    loadParameters(file, Matching.strict().rename(key -> structural.getOrDefault(key, key)));
  }

  @Override
  protected NDArray forward(NDArray images) {
    return Scope.call(() -> output.apply(features.apply(images)));
  }
}
