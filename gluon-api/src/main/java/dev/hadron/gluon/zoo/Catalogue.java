package dev.hadron.gluon.zoo;

import dev.hadron.gluon.Layer;
import dev.hadron.gluon.nn.Dense;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.function.Supplier;

/** Every network, by Gluon's name for it. */
final class Catalogue {
  /**
   * How to build one.
   *
   * @param head makes the output for a number of classes
   */
  record Design(Supplier<List<Layer>> features, IntFunction<Layer> head) {
    Design(Supplier<List<Layer>> features) {
      this(features, Dense::of);
    }
  }

  static final Map<String, Design> DESIGNS = designs();

  private Catalogue() {}

  private static Map<String, Design> designs() {
    var all = new TreeMap<String, Design>();
    for (int depth : ResNet.STAGES.keySet()) {
      all.put("resnet" + depth + "_v1", new Design(() -> ResNet.v1(depth)));
      all.put("resnet" + depth + "_v2", new Design(() -> ResNet.v2(depth)));
    }
    for (int depth : PlainNets.VGG_STAGES.keySet()) {
      all.put("vgg" + depth, new Design(() -> PlainNets.vgg(depth, false)));
      all.put("vgg" + depth + "_bn", new Design(() -> PlainNets.vgg(depth, true)));
    }
    for (int depth : DenseNet.STAGES.keySet()) {
      all.put("densenet" + depth, new Design(() -> DenseNet.features(depth)));
    }
    for (double width : List.of(1.0, 0.75, 0.5, 0.25)) {
      all.put("mobilenet" + width, new Design(() -> MobileNet.v1(width)));
      all.put("mobilenetv2_" + width, new Design(() -> MobileNet.v2(width), MobileNet::v2Head));
    }
    all.put("alexnet", new Design(PlainNets::alexNet));
    all.put("squeezenet1.0", new Design(SqueezeNet::original, SqueezeNet::head));
    all.put("squeezenet1.1", new Design(SqueezeNet::revised, SqueezeNet::head));
    all.put("inceptionv3", new Design(Inception::features));
    return Collections.unmodifiableMap(all);
  }
}
