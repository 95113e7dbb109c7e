package dev.hadron.suites.kernels;

import static dev.hadron.suites.kernels.Precise.normal;
import static dev.hadron.suites.support.Checks.assertNear;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.hadron.NDArray;
import dev.hadron.gluon.Initializer;
import dev.hadron.gluon.Layer;
import dev.hadron.gluon.Predictor;
import dev.hadron.gluon.nn.Activation;
import dev.hadron.gluon.nn.Conv2D;
import dev.hadron.gluon.nn.Dense;
import dev.hadron.gluon.nn.Sequential;
import dev.hadron.internal.ir.primitive.Window;
import dev.hadron.internal.ops.Ops;
import dev.hadron.internal.ops.nn.Convolution;
import dev.hadron.internal.ops.nn.EvaluatedConvolution;
import dev.hadron.internal.ops.nn.Sliding;
import dev.hadron.internal.ops.sequence.LstmSteps;
import dev.hadron.ops.Nn;
import dev.hadron.ops.SlidingWindow;
import dev.hadron.testing.Scoped;
import dev.hadron.testing.Setup;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The Java kernels for whole layers, on each matrix product. They need the Vector API, which the
 * run without oneDNN lacks too.
 */
@Scoped
@Tag("dnnl")
class LayerKernelsTest {
  private static <T> T on(String backend, Supplier<T> work) {
    return Setup.of(backend).call(work);
  }

  @ParameterizedTest
  @ValueSource(strings = {"jvm", "dnnl"})
  void winogradAgreesAtAwkwardSizes(String backend, RandomGenerator random) {
    for (int round = 0; round < 8; round++) {
      int side = round % 2 == 0 ? 3 : 5;
      boolean hasFewTiles = round % 4 < 2;
      // These sizes repay the transforms with vectors of any width. Those that are drawn may not.
      boolean mustGain = round < 4;
      int channels = random.nextInt(110, 120);
      int filters = hasFewTiles ? random.nextInt(150, 160) : random.nextInt(96, 106);
      SlidingWindow window =
          SlidingWindow.of(side, side)
              .padding(mustGain ? new int[] {side / 2} : random.ints(2, 0, side).toArray());
      var inputs =
          new ArrayList<>(
              List.of(
                  normal(
                      (side == 3 ? 3 : 1) + (hasFewTiles ? 0 : 1),
                      channels,
                      mustGain ? 23 : random.nextInt(20, 25),
                      mustGain ? 24 : random.nextInt(20, 25)),
                  normal(filters, channels, side, side)));
      if (random.nextBoolean()) {
        inputs.add(normal(filters));
      }
      Set<String> ran =
          on(
              backend,
              () ->
                  Precise.assertAgrees(
                      window.toString(),
                      inputs,
                      x ->
                          List.of(
                              Nn.convolution(
                                  x.get(0), x.get(1), x.size() > 2 ? x.get(2) : null, window))));
      assertTrue(
          !mustGain
              || ran.containsAll(
                  List.of(
                      "Convolution winograd",
                      "ConvolutionDataGradient winograd",
                      "ConvolutionWeightGradient winograd")),
          ran::toString);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"jvm", "dnnl"})
  void productsAgreeWithCrowdedTransposedAndBroadcastOperands(
      String backend, RandomGenerator random) {
    int[] sizes = {1, 2, 31, 67, 256, 300};
    for (int round = 0; round < 40; round++) {
      int[] size = random.ints(3, 0, sizes.length).map(i -> sizes[i]).toArray();
      boolean turnsLeft = random.nextBoolean();
      boolean turnsRight = random.nextBoolean();
      List<NDArray> inputs =
          List.of(
              turnsLeft ? normal(size[1], size[0]) : normal(size[0], size[1]),
              turnsRight ? normal(2, size[2], size[1]) : normal(2, size[1], size[2]));
      on(
          backend,
          () ->
              Precise.assertAgrees(
                  "matmul",
                  inputs,
                  x ->
                      List.of(
                          (turnsLeft ? x.get(0).transpose() : x.get(0))
                              .matmul(
                                  turnsRight
                                      ? x.get(1).swapAxes(1, 2)
                                      : x.get(1).flip(size[0] % 3)))));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"jvm", "dnnl"})
  void patchesAgreeForAnyWindowStrideAndPadding(String backend, RandomGenerator random) {
    var ran = new HashSet<String>();
    for (int round = 0; round < 25; round++) {
      int[] size = round == 0 ? new int[] {5, 5} : random.ints(2, 1, 6).toArray();
      SlidingWindow window =
          round == 0
              ? SlidingWindow.of(size)
              : SlidingWindow.of(size)
                  .stride(random.ints(2, 1, 4).toArray())
                  .padding(random.ints(2, 0, 5).toArray());
      int channels = random.nextInt(round == 0 ? 9 : 1, 20);
      int filters = random.nextInt(20, 40);
      List<NDArray> inputs =
          List.of(
              normal(5, channels, random.nextInt(round == 0 ? 30 : 5, 60), random.nextInt(5, 19)),
              normal(filters, channels, size[0], size[1]),
              normal(filters));
      ran.addAll(
          on(
              backend,
              () ->
                  Precise.assertAgrees(
                      window.toString(),
                      inputs,
                      x -> List.of(Nn.convolution(x.get(0), x.get(1), x.get(2), window)))));
    }
    assertTrue(ran.contains("ConvolutionWeightGradient patches"), ran.toString());
    assertTrue(
        backend.equals("dnnl")
            || ran.containsAll(List.of("Convolution patches", "ConvolutionDataGradient patches")),
        ran.toString());
  }

  @ParameterizedTest
  @CsvSource({"jvm, 3, 7", "jvm, 9, 150", "dnnl, 1, 1", "dnnl, 9, 150"})
  void anLstmAgreesOnOneThreadAndOnSeveral(String backend, int batch, int size) {
    List<NDArray> inputs =
        List.of(
            normal(5, batch, 4L * size),
            normal(4L * size, size).mul(0.1),
            normal(batch, size),
            normal(batch, size));
    Set<String> ran =
        on(
            backend,
            () ->
                Precise.assertAgrees(
                    "lstm",
                    inputs,
                    x -> Ops.applyAll(new LstmSteps(), x).subList(0, LstmSteps.GATES)));
    assertTrue(
        ran.containsAll(List.of("LstmSteps lstm", "LstmStepsGradient lstm")), ran.toString());
  }

  private static final class Residual extends Layer {
    private final Layer body;
    private final Activation last;

    Residual(Layer body, Activation last) {
      this.body = child("body", body);
      this.last = child("last", last);
    }

    @Override
    protected NDArray forward(NDArray x) {
      return last.apply(body.apply(x).add(x));
    }
  }

  @ParameterizedTest
  @CsvSource({"jvm, 1", "jvm, 8", "dnnl, 1", "dnnl, 8"})
  void aPredictorFinishesItsLayersAndKeepsNaN(String backend, int batch) {
    NDArray x = normal(batch, 261, 23, 24);
    try (Layer net =
        Sequential.of(
            new Residual(Conv2D.of(261, 1), Activation.leakyRelu(0.1)),
            Conv2D.of(83, 1).noBias().activation(Activation.relu6()),
            new Residual(Conv2D.of(83, 3).padding(1), Activation.relu()),
            Dense.of(403).noFlatten().activation(Activation.relu()))) {
      net.initialize(Initializer.xavier());
      NDArray expected = net.apply(x);
      Set<String> kernels =
          on(
              backend,
              () -> {
                try (var predictor = Predictor.of(net, x)) {
                  assertNear(expected, predictor.predict(x), 1e-5, "output");
                  assertTrue(
                      Double.isNaN(predictor.predict(x.mul(Double.NaN)).flatten().get(-1).item()));
                  return Precise.kernelsOf(() -> predictor.predict(x));
                }
              });
      assertTrue(
          kernels.containsAll(
              List.of(
                  "FusedFullyConnected dense",
                  batch == 1
                      ? "FusedConvolution evaluated-winograd"
                      : "FusedConvolution winograd")),
          kernels.toString());
    }
  }

  @Test
  void aMaximumsGradientGoesToTheFirstOfEqualTaps(RandomGenerator random) {
    for (int round = 0; round < 6; round++) {
      int height = random.nextInt(1, 4);
      int width = random.nextInt(2, 5);
      SlidingWindow window =
          SlidingWindow.of(height, width)
              .stride(random.nextInt(1, 4), random.nextInt(1, 4))
              .padding(random.nextInt(height), random.nextInt(width));
      List<NDArray> inputs =
          List.of(normal(3, random.nextInt(5, 12), 19, random.nextInt(17, 24)).round());
      Set<String> ran =
          on(
              "jvm",
              () ->
                  Precise.assertAgrees(
                      window.toString(), inputs, x -> List.of(Nn.maxPool(x.getFirst(), window))));
      assertTrue(ran.contains("PoolingGradient pool"), ran::toString);
    }
  }

  @ParameterizedTest
  @CsvSource({"jvm, 1", "dnnl, 1", "dnnl, 7"})
  void aPredictorTransformsFiltersBeforehandForSmallImages(String backend, int batch) {
    NDArray x = normal(batch, 171, 19, 23);
    try (Layer net = new Residual(Conv2D.of(171, 3).padding(1), Activation.relu())) {
      net.initialize(Initializer.xavier());
      NDArray expected = net.apply(x);
      Set<String> kernels =
          on(
              backend,
              () -> {
                try (var predictor = Predictor.of(net, x)) {
                  assertNear(expected, predictor.predict(x), 1e-5, "output");
                  return Precise.kernelsOf(() -> predictor.predict(x));
                }
              });
      assertTrue(kernels.contains("FusedConvolution evaluated-winograd"), kernels::toString);
    }
  }

  @Test
  void anEvaluatedConvolutionIsDefinedByTheDirectOne() {
    var direct =
        new Convolution(
            new Sliding(new Window(List.of(3, 3), List.of(1, 1), List.of(1, 1)), List.of(1, 0)), 1);
    NDArray x = normal(2, 3, 6, 7);
    NDArray weight = normal(4, 3, 3, 3);
    NDArray values = Ops.apply(new EvaluatedConvolution.Evaluation(), weight);
    assertNear(
        Ops.apply(direct, x, weight),
        Ops.apply(new EvaluatedConvolution(direct), x, values),
        1e-5,
        "output");
  }
}
