package dev.hadron.examples.serving;

import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.Scope;
import dev.hadron.Shape;
import dev.hadron.gluon.ArraySpec;
import dev.hadron.gluon.Predictor;
import dev.hadron.gluon.image.ImageDecoder;
import dev.hadron.gluon.image.ImageModelInfo;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Names what an image shows. Any number of threads can share one. */
final class Classifier implements AutoCloseable {
  /** A class, and its probability or else the model's raw output. */
  record Guess(int index, String label, float score) {}

  /** How far from 1 the rounding of a half-precision softmax can leave its sum. */
  private static final double SUM_TOLERANCE = 1e-2;

  private final Predictor predictor;
  private final ImageModelInfo info;
  private final int top;
  private final ArraySpec input;
  private final int classes;
  private final boolean givesProbabilities;
  private final boolean needsSoftmax;

  /** Warms up a predictor of one input, for a preprocessing that always gives one shape. */
  Classifier(Predictor predictor, ImageModelInfo info, int top, boolean raw) {
    this.predictor = predictor;
    this.info = info;
    this.top = top;
    input = predictor.inputs().getFirst();
    Shape tensor = info.preprocessing().shape().orElseThrow();
    warmUp(Shape.of(1, tensor.get(0), tensor.get(1), tensor.get(2)));
    try (var _ = Scope.open()) {
      // Decided once, so that every image is treated alike. Names cannot tell: a softmax can be
      // followed by a reshape, and a layer named softmax can give logits.
      Shape image = Shape.of(tensor.get(1), tensor.get(2), tensor.get(0));
      List<NDArray> probes =
          IntStream.of(0, 128, 255)
              .mapToObj(level -> outputs(NDArray.full(image, level, DType.UINT8)))
              .toList();
      classes = Math.toIntExact(probes.getFirst().shape().size());
      givesProbabilities = !raw && classes > 1; // the softmax of a lone output is always 1
      needsSoftmax = givesProbabilities && !probes.stream().allMatch(Classifier::isDistribution);
    }
  }

  private void warmUp(Shape batch) {
    try {
      predictor.warmUp(Map.of(input.name(), batch));
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "the model does not take images as "
              + batch
              + ". Check --size and --gray. "
              + e.getMessage(),
          e);
    }
  }

  private static boolean isDistribution(NDArray outputs) {
    return outputs.min().item() >= 0 && Math.abs(outputs.sum().item() - 1) < SUM_TOLERANCE;
  }

  int classes() {
    return classes;
  }

  boolean givesProbabilities() {
    return givesProbabilities;
  }

  ImageDecoder decoder() {
    return info.preprocessing().decoder();
  }

  /** Returns the best classes for an image from {@link #decoder}, the best first. */
  List<Guess> classify(NDArray image) {
    try (var _ = Scope.open()) {
      NDArray outputs = outputs(image);
      float[] scores = (needsSoftmax ? outputs.softmax(0) : outputs).toFloatArray();
      return IntStream.range(0, classes)
          .mapToObj(index -> new Guess(index, label(index), scores[index]))
          .sorted(Comparator.comparingDouble(Guess::score).reversed())
          .limit(top)
          .toList();
    }
  }

  private NDArray outputs(NDArray image) {
    NDArray batch =
        info.preprocessing().apply(image).expandDims(0).asType(input.dtype().orElse(DType.FLOAT32));
    NDArray outputs = predictor.predict(batch);
    Shape shape = outputs.shape();
    if (shape.size() == 0 || (shape.rank() > 1 && shape.get(1) != shape.size())) {
      throw new IllegalArgumentException(
          "the model is not a classifier: for one image it gives " + shape + ", not (1, classes)");
    }
    return outputs.reshape(-1).asType(DType.FLOAT32);
  }

  private String label(int index) {
    return info.labels().isEmpty() ? "class " + index : info.labels().get(index);
  }

  @Override
  public void close() {
    predictor.close();
  }
}
