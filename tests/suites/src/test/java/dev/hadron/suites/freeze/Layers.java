package dev.hadron.suites.freeze;

import static dev.hadron.suites.support.Functions.call;

import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.ops.Sampling;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** MXNet's layers with random weights, as functions of their data. */
final class Layers {
  static final UnaryOperator<NDArray> RELU = x -> call("Activation", Map.of("act_type", "relu"), x);
  static final UnaryOperator<NDArray> RELU6 =
      x -> call("clip", Map.of("a_min", "0", "a_max", "6"), x);
  static final UnaryOperator<NDArray> LEAKY = x -> call("LeakyReLU", Map.of("slope", "0.2"), x);

  private Layers() {}

  static NDArray normal(long... shape) {
    return Sampling.normal(0, 1, Shape.of(shape));
  }

  /** Scaled so that a layer's results are about as large as its data. */
  private static NDArray weight(long... sizes) {
    Shape shape = Shape.of(sizes);
    return Sampling.normal(0, Math.sqrt(sizes[0] / (double) shape.size()), shape);
  }

  static UnaryOperator<NDArray> convolution(int channels, int filters, int size) {
    return convolution(channels, filters, size, 1, 1);
  }

  static UnaryOperator<NDArray> convolution(
      int channels, int filters, int size, int stride, int groups) {
    NDArray weight = weight(filters, channels / groups, size, size);
    NDArray bias = normal(filters);
    return x -> call("Convolution", window(filters, size, stride, groups), x, weight, bias);
  }

  static UnaryOperator<NDArray> deconvolution(int channels, int filters, int groups) {
    NDArray weight = weight(channels, filters / groups, 4, 4);
    return x -> call("Deconvolution", window(filters, 4, 2, groups), x, weight);
  }

  private static Map<String, String> window(int filters, int size, int stride, int groups) {
    return Map.of(
        "kernel", pair(size),
        "stride", pair(stride),
        "pad", pair((size - 1) / 2),
        "num_filter", "" + filters,
        "num_group", "" + groups);
  }

  private static String pair(int both) {
    return "(" + both + ", " + both + ")";
  }

  static UnaryOperator<NDArray> dense(int features, int units) {
    NDArray weight = weight(units, features);
    NDArray bias = normal(units);
    return x -> call("FullyConnected", Map.of("num_hidden", "" + units), x, weight, bias);
  }

  static UnaryOperator<NDArray> batchNorm(int channels) {
    return batchNorm(channels, Map.of("fix_gamma", "False"));
  }

  static UnaryOperator<NDArray> batchNorm(int channels, Map<String, String> attributes) {
    NDArray gamma = normal(channels);
    NDArray beta = normal(channels);
    NDArray mean = normal(channels);
    NDArray variance = Sampling.uniform(0.5, 2, Shape.of(channels));
    return x -> call("BatchNorm", attributes, x, gamma, beta, mean, variance);
  }

  static UnaryOperator<NDArray> residual(
      UnaryOperator<NDArray> body, UnaryOperator<NDArray> shortcut) {
    return x -> call("elemwise_add", Map.of(), body.apply(x), shortcut.apply(x));
  }

  static UnaryOperator<NDArray> chain(List<UnaryOperator<NDArray>> layers) {
    return x -> {
      NDArray y = x;
      for (UnaryOperator<NDArray> layer : layers) {
        y = layer.apply(y);
      }
      return y;
    };
  }
}
