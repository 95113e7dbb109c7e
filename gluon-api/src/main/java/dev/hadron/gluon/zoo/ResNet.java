package dev.hadron.gluon.zoo;

import static java.util.Objects.requireNonNull;

import dev.hadron.NDArray;
import dev.hadron.Scope;
import dev.hadron.gluon.Layer;
import dev.hadron.gluon.nn.Activation;
import dev.hadron.gluon.nn.BatchNorm;
import dev.hadron.gluon.nn.Conv2D;
import dev.hadron.gluon.nn.GlobalPool;
import dev.hadron.gluon.nn.Sequential;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * He et al., "Deep residual learning for image recognition" (2015) and, for v2, "Identity mappings
 * in deep residual networks" (2016).
 */
final class ResNet {
  /** The number of blocks in each stage, by depth. */
  static final Map<Integer, List<Integer>> STAGES =
      Map.of(
          18,
          List.of(2, 2, 2, 2),
          34,
          List.of(3, 4, 6, 3),
          50,
          List.of(3, 4, 6, 3),
          101,
          List.of(3, 4, 23, 3),
          152,
          List.of(3, 8, 36, 3));

  private static final int WIDTH = 64;

  /** One block. A bottleneck widens to four times the width at its end. */
  private record Unit(int width, boolean isBottleneck, int stride, boolean isProjected) {
    int channels() {
      return isBottleneck ? 4 * width : width;
    }

    Conv2D projection() {
      return Parts.conv(channels(), 1).stride(stride);
    }

    /**
     * In Gluon's v1, a bottleneck strides at its start, and its 1 by 1 convolutions have biases.
     */
    List<Conv2D> convolutions(boolean isV1) {
      Conv2D middle = Parts.conv(width, 3);
      if (!isBottleneck) {
        return List.of(middle.stride(stride), middle);
      }
      return isV1
          ? List.of(Conv2D.of(width, 1).stride(stride), middle, Conv2D.of(channels(), 1))
          : List.of(Parts.conv(width, 1), middle.stride(stride), Parts.conv(channels(), 1));
    }
  }

  private ResNet() {}

  static List<Layer> v1(int depth) {
    var layers = new ArrayList<>(Parts.stem(WIDTH));
    layers.addAll(stages(depth, ResidualV1::new));
    layers.add(GlobalPool.average());
    return layers;
  }

  static List<Layer> v2(int depth) {
    var layers = new ArrayList<Layer>(List.of(BatchNorm.of().noScale().noCenter()));
    layers.addAll(Parts.stem(WIDTH));
    layers.addAll(stages(depth, ResidualV2::new));
    layers.addAll(Parts.normalizedMeans());
    return layers;
  }

  private static List<Layer> stages(int depth, Function<Unit, Layer> block) {
    boolean isBottleneck = depth >= 50;
    var stages = new ArrayList<Layer>();
    for (int count : requireNonNull(STAGES.get(depth))) {
      int width = WIDTH << stages.size();
      int stride = stages.isEmpty() ? 1 : 2;
      var first = new Unit(width, isBottleneck, stride, isBottleneck || stride > 1);
      var later = new Unit(width, isBottleneck, 1, false);
      stages.add(
          Sequential.of(
              IntStream.range(0, count)
                  .mapToObj(i -> block.apply(i == 0 ? first : later))
                  .toList()));
    }
    return stages;
  }

  private static final class ResidualV1 extends Layer {
    private final Layer body;
    private final @Nullable Layer downsample;

    ResidualV1(Unit unit) {
      var layers = new ArrayList<Layer>();
      unit.convolutions(true)
          .forEach(conv -> layers.addAll(List.of(conv, BatchNorm.of(), Activation.relu())));
      layers.removeLast(); // the last relu comes after the sum
      body = child("body", Sequential.of(layers));
      downsample =
          unit.isProjected
              ? child("downsample", Sequential.of(unit.projection(), BatchNorm.of()))
              : null;
    }

    @Override
    protected NDArray forward(NDArray x) {
      return Scope.call(
          () -> body.apply(x).add(downsample == null ? x : downsample.apply(x)).relu());
    }
  }

  private static final class ResidualV2 extends Layer {
    private final List<Layer> norms = new ArrayList<>();
    private final List<Layer> convolutions = new ArrayList<>();
    private final @Nullable Layer downsample;

    ResidualV2(Unit unit) {
      for (Conv2D conv : unit.convolutions(false)) {
        int number = norms.size() + 1;
        norms.add(child("bn" + number, BatchNorm.of()));
        convolutions.add(child("conv" + number, conv));
      }
      downsample = unit.isProjected ? child("downsample", unit.projection()) : null;
    }

    @Override
    protected NDArray forward(NDArray x) {
      return Scope.call(
          () -> {
            NDArray activated = norms.getFirst().apply(x).relu();
            NDArray y = convolutions.getFirst().apply(activated);
            for (int i = 1; i < norms.size(); i++) {
              y = convolutions.get(i).apply(norms.get(i).apply(y).relu());
            }
            return y.add(downsample == null ? x : downsample.apply(activated));
          });
    }
  }
}
