package dev.hadron.suites.differential;

import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.ops.Nn;
import dev.hadron.ops.SlidingWindow;
import dev.hadron.suites.support.RandomArrays;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntUnaryOperator;
import java.util.function.UnaryOperator;
import java.util.random.RandomGenerator;

/**
 * Writes stacks of layers in float32, large enough for the fast paths. These round differently, so
 * only an input, whose bits are the same in every run, goes to a layer that has kinks or ties.
 */
final class LayerPrograms {
  /** So large that no normalization magnifies the rounding before it by much. */
  private static final double EPSILON = 0.1;

  private final Draft draft;
  private final int channels;

  /** Statements wait here until the last input has been added. */
  private final List<IntUnaryOperator> layers = new ArrayList<>();

  private LayerPrograms(long seed, boolean isWide) {
    draft = new Draft(seed);
    channels = isWide ? draft.random.nextInt(82, 88) : draft.random.nextInt(20, 28);
  }

  /** Each has a convolution, which in a wide one suits Winograd's method. */
  static Program of(long seed, boolean isWide) {
    return new LayerPrograms(seed, isWide).write(isWide);
  }

  private Program write(boolean isWide) {
    RandomGenerator random = draft.random;
    int value = normal(1, 4, channels, random.nextInt(20, 23), random.nextInt(20, 23));
    if (random.nextBoolean()) {
      layers.add(a -> draft.unary("relu", a, NDArray::relu));
    }
    if (random.nextBoolean()) {
      layers.add(
          a -> draft.unary("maxPool", a, x -> Nn.maxPool(x, SlidingWindow.of(2, 2).padding(1))));
    }
    convolution(3, isWide ? 1 : 2);
    for (int i = isWide ? 1 : 4; i > 0; i--) {
      addLayer();
    }
    for (IntUnaryOperator layer : layers) {
      value = layer.applyAsInt(value);
    }
    return draft.finish(List.of(value));
  }

  private void addLayer() {
    switch (draft.random.nextInt(7)) {
      case 0 -> convolution(draft.oneOf(List.of(1, 3, 5)), draft.random.nextInt(1, 3));
      case 1 -> perChannel("batchNorm", x -> batchNorm(x.get(0), x.get(1), x.get(2)));
      case 2 ->
          perChannel(
              "layerNorm",
              x -> channelsLast(x.get(0), y -> Nn.layerNorm(y, x.get(1), x.get(2), EPSILON)));
      case 3 ->
          perChannel("groupNorm", x -> Nn.groupNorm(x.get(0), x.get(1), x.get(2), 1, EPSILON));
      case 4 ->
          layers.add(
              a ->
                  draft.unary(
                      "averagePool", a, x -> Nn.averagePool(x, SlidingWindow.of(3, 3).padding(1))));
      case 5 -> layers.add(a -> draft.unary("plus softmax", a, x -> x.add(x.softmax(-1))));
      default -> {
        int weight = normal(1 / Math.sqrt(channels), channels, channels);
        layers.add(
            a ->
                draft.binary(
                    "plus linear",
                    a,
                    weight,
                    (x, w) -> x.add(channelsLast(x, y -> Nn.linear(y, w, null)))));
      }
    }
  }

  private void convolution(int side, int stride) {
    int weight = normal(1 / (side * Math.sqrt(channels)), channels, channels, side, side);
    int bias = normal(0.5, channels);
    SlidingWindow window = SlidingWindow.of(side, side).stride(stride).padding(side / 2);
    call(
        "tanh of convolution " + window,
        weight,
        bias,
        x -> Nn.convolution(x.get(0), x.get(1), x.get(2), window).tanh());
  }

  private NDArray batchNorm(NDArray x, NDArray gamma, NDArray beta) {
    return Nn.batchNorm(
        x, gamma, beta, NDArray.zeros(channels), NDArray.ones(channels), 0.9, EPSILON);
  }

  /** The tanh keeps the next normalization from cancelling the shift, and with it its gradient. */
  private void perChannel(String name, Function<List<NDArray>, NDArray> layer) {
    call(
        "tanh of " + name,
        normal(0.5, channels),
        normal(0.5, channels),
        layer.andThen(NDArray::tanh));
  }

  private void call(String name, int first, int second, Function<List<NDArray>, NDArray> layer) {
    layers.add(
        a -> {
          draft.add(name, List.of(a, first, second), x -> List.of(layer.apply(x)));
          return draft.last();
        });
  }

  private static NDArray channelsLast(NDArray x, UnaryOperator<NDArray> layer) {
    return layer.apply(x.moveAxis(1, -1)).moveAxis(-1, 1);
  }

  private int normal(double deviation, long... sizes) {
    return draft.input(
        random -> {
          float[] values = new float[Math.toIntExact(Shape.of(sizes).size())];
          for (int i = 0; i < values.length; i++) {
            values[i] = (float) random.nextGaussian(0, deviation);
          }
          NDArray array = NDArray.of(values, sizes);
          return random.nextInt(4) == 0 ? RandomArrays.restrided(random, array) : array;
        });
  }
}
