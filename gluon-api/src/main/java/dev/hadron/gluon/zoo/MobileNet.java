package dev.hadron.gluon.zoo;

import dev.hadron.NDArray;
import dev.hadron.Scope;
import dev.hadron.gluon.Layer;
import dev.hadron.gluon.nn.Activation;
import dev.hadron.gluon.nn.BatchNorm;
import dev.hadron.gluon.nn.Conv2D;
import dev.hadron.gluon.nn.Flatten;
import dev.hadron.gluon.nn.GlobalPool;
import dev.hadron.gluon.nn.Sequential;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/**
 * Howard et al., "MobileNets" (2017), and Sandler et al., "MobileNetV2" (2018). A width scales the
 * numbers of channels.
 */
final class MobileNet {
  /** Blocks with one number of channels, of which the first has the stride. */
  private record Stage(int channels, int blocks, int stride) {}

  private interface BlockMaker {
    List<Layer> make(int inChannels, int outChannels, int stride, boolean isFirst);
  }

  private static final List<Stage> V1 =
      List.of(
          new Stage(64, 1, 1),
          new Stage(128, 2, 2),
          new Stage(256, 2, 2),
          new Stage(512, 6, 2),
          new Stage(1024, 2, 2));
  private static final List<Stage> V2 =
      List.of(
          new Stage(16, 1, 1),
          new Stage(24, 2, 2),
          new Stage(32, 3, 2),
          new Stage(64, 4, 2),
          new Stage(96, 3, 1),
          new Stage(160, 3, 2),
          new Stage(320, 1, 1));

  private MobileNet() {}

  static List<Layer> v1(double width) {
    List<Layer> layers =
        body(
            V1,
            width,
            Activation.relu(),
            (in, out, stride, _) ->
                normalized(Activation::relu, depthwise(in, stride), Parts.conv(out, 1)));
    layers.addAll(List.of(GlobalPool.average(), Flatten.of()));
    return layers;
  }

  static List<Layer> v2(double width) {
    List<Layer> layers =
        body(
            V2,
            width,
            Activation.relu6(),
            (in, out, stride, isFirst) ->
                List.of(new InvertedResidual(in, isFirst ? in : 6 * in, out, stride)));
    layers.addAll(normalized(Activation::relu6, Parts.conv(1280, 1)));
    layers.add(GlobalPool.average());
    return layers;
  }

  static Layer v2Head(int classes) {
    return Sequential.of(Parts.conv(classes, 1), Flatten.of());
  }

  private static List<Layer> body(
      List<Stage> stages, double width, Activation first, BlockMaker block) {
    int channels = (int) (32 * width);
    List<Layer> layers = normalized(() -> first, Parts.conv(channels, 3).stride(2));
    for (Stage stage : stages) {
      int next = (int) (stage.channels * width);
      for (int i = 0; i < stage.blocks; i++) {
        layers.addAll(
            block.make(channels, next, i == 0 ? stage.stride : 1, stage.equals(stages.getFirst())));
        channels = next;
      }
    }
    return layers;
  }

  private static Conv2D depthwise(int channels, int stride) {
    return Parts.conv(channels, 3).stride(stride).groups(channels);
  }

  private static List<Layer> normalized(Supplier<Activation> activation, Conv2D... convolutions) {
    var layers = new ArrayList<Layer>();
    for (Conv2D conv : convolutions) {
      layers.addAll(List.of(conv, BatchNorm.of(), activation.get()));
    }
    return layers;
  }

  private static final class InvertedResidual extends Layer {
    private final Layer out;
    private final boolean hasShortcut;

    InvertedResidual(int inChannels, int expanded, int outChannels, int stride) {
      List<Layer> layers =
          normalized(
              Activation::relu6,
              Parts.conv(expanded, 1),
              depthwise(expanded, stride),
              Parts.conv(outChannels, 1));
      layers.removeLast(); // the bottleneck is linear
      out = child("out", Sequential.of(layers));
      hasShortcut = stride == 1 && inChannels == outChannels;
    }

    @Override
    protected NDArray forward(NDArray x) {
      return Scope.call(() -> hasShortcut ? out.apply(x).add(x) : out.apply(x));
    }
  }
}
