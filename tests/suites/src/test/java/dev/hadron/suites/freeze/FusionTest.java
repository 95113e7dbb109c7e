package dev.hadron.suites.freeze;

import static dev.hadron.suites.freeze.Layers.LEAKY;
import static dev.hadron.suites.freeze.Layers.RELU;
import static dev.hadron.suites.freeze.Layers.RELU6;
import static dev.hadron.suites.freeze.Layers.batchNorm;
import static dev.hadron.suites.freeze.Layers.chain;
import static dev.hadron.suites.freeze.Layers.convolution;
import static dev.hadron.suites.freeze.Layers.deconvolution;
import static dev.hadron.suites.freeze.Layers.dense;
import static dev.hadron.suites.freeze.Layers.normal;
import static dev.hadron.suites.freeze.Layers.residual;
import static dev.hadron.suites.support.Checks.assertNear;
import static dev.hadron.suites.support.Functions.call;
import static dev.hadron.testing.ArrayAssertions.assertClose;
import static java.util.Collections.nCopies;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.hadron.Autograd;
import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.gluon.Initializer;
import dev.hadron.gluon.nn.Activation;
import dev.hadron.gluon.nn.BatchNorm;
import dev.hadron.gluon.nn.Conv2D;
import dev.hadron.gluon.nn.Dense;
import dev.hadron.gluon.nn.Dropout;
import dev.hadron.gluon.nn.Sequential;
import dev.hadron.internal.freeze.Freezer;
import dev.hadron.ops.Nn;
import dev.hadron.suites.support.Functions;
import dev.hadron.testing.EverySetup;
import dev.hadron.testing.Scoped;
import dev.hadron.testing.Setup;
import dev.hadron.testing.Tolerance;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The patterns of well-known networks give the same results when frozen, with fewer kernels. */
@Scoped
class FusionTest {
  private static final double TOLERANCE = 1e-5;
  private static final String CONVOLUTION = "FusedConvolution";
  private static final String DENSE = "FusedFullyConnected";

  private final Freezer freezer = new Freezer();

  @AfterEach
  void closeFreezer() {
    freezer.close();
  }

  /** Compares with the eager result, and returns the frozen graph's operators. */
  private List<String> operators(UnaryOperator<NDArray> model, NDArray x) {
    NDArray expected = model.apply(x);
    try (var frozen = FrozenModel.of(freezer, x, model)) {
      assertNear(expected, frozen.apply(x), TOLERANCE, "the result");
      return frozen.operators();
    }
  }

  private static UnaryOperator<NDArray> bottleneck(
      int channels, int stride, UnaryOperator<NDArray> shortcut) {
    UnaryOperator<NDArray> body =
        chain(
            List.of(
                convolution(channels, 10, 1, stride, 1),
                batchNorm(10),
                RELU,
                convolution(10, 10, 3),
                batchNorm(10, Map.of("fix_gamma", "True")),
                RELU,
                convolution(10, 40, 1),
                batchNorm(40)));
    return chain(List.of(residual(body, shortcut), RELU));
  }

  private static UnaryOperator<NDArray> resNet() {
    return chain(
        List.of(
            bottleneck(3, 2, chain(List.of(convolution(3, 40, 1, 2, 1), batchNorm(40)))),
            bottleneck(40, 1, x -> x)));
  }

  private static UnaryOperator<NDArray> mobileNet() {
    return residual(
        chain(
            List.of(
                convolution(12, 36, 1),
                batchNorm(36),
                RELU6,
                convolution(36, 36, 3, 1, 36),
                batchNorm(36),
                RELU6,
                convolution(36, 12, 1),
                batchNorm(12))),
        x -> x);
  }

  @EverySetup
  void aResNetIsOnlyConvolutions() {
    assertEquals(nCopies(7, CONVOLUTION), operators(resNet(), normal(2, 3, 9, 9)));
  }

  @EverySetup
  void aMobileNetIsOnlyConvolutions() {
    assertEquals(nCopies(3, CONVOLUTION), operators(mobileNet(), normal(2, 12, 7, 7).mul(5)));
  }

  @Test
  @Tag("dnnl")
  void onOneDnnNothingRunsButTheLayersAndOneCopyToChannelsLast() {
    Setup.of("dnnl")
        .call(
            () -> {
              assertKernels(resNet(), normal(2, 3, 9, 9), 7);
              assertKernels(mobileNet(), normal(2, 12, 7, 7), 3);
              NDArray rows = normal(3, 200);
              try (var frozen =
                  FrozenModel.of(
                      freezer, rows, chain(List.of(dense(200, 70), batchNorm(70), RELU)))) {
                assertEquals(List.of(DENSE), frozen.kernels(rows));
              }
              return rows;
            });
  }

  private void assertKernels(UnaryOperator<NDArray> model, NDArray x, int convolutions) {
    try (var frozen = FrozenModel.of(freezer, x, model)) {
      assertEquals(
          Stream.concat(Stream.of("copy"), nCopies(convolutions, CONVOLUTION).stream()).toList(),
          frozen.kernels(x));
    }
  }

  @EverySetup
  void gluonLayersFuseAsMxnetsOperatorsDo() {
    try (var net =
        Sequential.of(
            Conv2D.of(9, 3).noBias(),
            BatchNorm.of(),
            Activation.relu(),
            Dropout.of(0.5),
            Dense.of(30),
            BatchNorm.of(),
            Activation.relu(),
            Dense.of(4))) {
      net.initialize(Initializer.xavier());
      NDArray x = normal(4, 3, 10, 10);
      Autograd.record(() -> net.apply(x.add(2))); // moves the running statistics
      assertEquals(List.of(CONVOLUTION, DENSE, DENSE), operators(net::apply, x));
    }
  }

  @EverySetup
  void aNormalizationBeforeItsLayerIsOnePassWithNoRootOrDivision() {
    UnaryOperator<NDArray> preactivated =
        chain(
            List.of(
                convolution(3, 8, 3),
                residual(chain(List.of(batchNorm(8), RELU, convolution(8, 8, 3))), x -> x)));
    assertEquals(
        List.of(CONVOLUTION, "mul", "add", "relu", CONVOLUTION),
        operators(preactivated, normal(2, 3, 6, 6)));
  }

  @EverySetup
  void aDenseBlockNormalizesWhatItJoined() {
    UnaryOperator<NDArray> branch = chain(List.of(convolution(5, 7, 3), batchNorm(7), LEAKY));
    UnaryOperator<NDArray> joined =
        x -> call("Concat", Map.of("num_args", "2"), x, branch.apply(x));
    assertEquals(
        List.of(CONVOLUTION, "concat", "mul", "add"),
        operators(chain(List.of(joined, batchNorm(12))), normal(2, 5, 6, 6)));
  }

  @EverySetup
  void aGeneratorsNormalizationsFoldIntoItsTransposedConvolutions() {
    UnaryOperator<NDArray> generator =
        chain(
            List.of(
                deconvolution(10, 18, 1),
                batchNorm(18),
                RELU,
                deconvolution(18, 6, 3),
                batchNorm(6)));
    String layer = "FusedConvolutionDataGradient";
    assertEquals(
        List.of(layer, "add", "relu", layer, "add"), operators(generator, normal(2, 10, 3, 3)));
  }

  @EverySetup
  void aResultThatIsAlsoAnOutputIsNotChanged() {
    UnaryOperator<NDArray> layer = convolution(3, 8, 3);
    UnaryOperator<NDArray> normalization = batchNorm(8);
    UnaryOperator<NDArray> next = convolution(8, 8, 3);
    UnaryOperator<List<NDArray>> model =
        x -> {
          NDArray first = layer.apply(x.getFirst());
          NDArray second = next.apply(normalization.apply(first));
          return List.of(first, second, RELU.apply(second));
        };
    List<NDArray> x = List.of(normal(1, 3, 5, 5));
    try (var frozen = FrozenModel.of(freezer, x, model)) {
      List<NDArray> expected = model.apply(x);
      List<NDArray> actual = frozen.applyAll(x);
      for (int i = 0; i < expected.size(); i++) {
        assertNear(expected.get(i), actual.get(i), TOLERANCE, "output " + i);
      }
    }
  }

  @EverySetup
  void aResidualIsOverwrittenOnlyByItsLastReader() {
    UnaryOperator<NDArray> inner =
        residual(chain(List.of(convolution(8, 8, 1), convolution(8, 8, 3))), x -> x);
    UnaryOperator<NDArray> outer = residual(chain(List.of(inner, convolution(8, 8, 1))), x -> x);
    UnaryOperator<NDArray> model =
        chain(List.of(convolution(3, 8, 1), outer, convolution(8, 8, 1)));
    assertEquals(nCopies(5, CONVOLUTION), operators(model, normal(2, 3, 100, 100)));
  }

  @EverySetup
  void whatOnlyResemblesASumOrARectifierStaysApart() {
    UnaryOperator<NDArray> layer = convolution(4, 4, 1);
    NDArray x = normal(2, 4, 4, 4).mul(4);
    NDArray row = normal(4);
    List<UnaryOperator<NDArray>> others =
        List.of(
            y -> y.clip(-1, 6),
            y -> y.add(row),
            y -> y.add(y),
            y -> y.sub(x),
            y -> y.mul(6),
            y -> Nn.elu(y, 0.5));
    for (UnaryOperator<NDArray> other : others) {
      assertEquals(2, operators(chain(List.of(layer, other)), x).size());
    }
    assertEquals(
        List.of(CONVOLUTION, "add"), operators(residual(chain(List.of(layer, RELU)), y -> y), x));
  }

  @EverySetup
  void normalizationsAlongOtherAxesAreNotFoldedIntoTheWrongOne() {
    NDArray weight = normal(4, 4);
    operators(chain(List.of(x -> Nn.linear(x, weight, null), batchNorm(4))), normal(4, 4, 4));
    operators(
        chain(List.of(convolution(4, 4, 1), batchNorm(4, Map.of("axis", "3")))),
        normal(4, 4, 4, 4));
  }

  @EverySetup
  void otherDtypesKeepTheirPrecision() {
    for (DType dtype : List.of(DType.FLOAT64, DType.FLOAT16)) {
      List<NDArray> p =
          Stream.of(normal(6, 3, 3, 3), normal(6), normal(6), normal(6), normal(6).exp())
              .map(each -> each.asType(dtype))
              .toList();
      UnaryOperator<NDArray> model =
          x -> {
            Map<String, String> window =
                Map.of("kernel", "(3, 3)", "num_filter", "6", "no_bias", "1");
            NDArray y = call("Convolution", window, x, p.getFirst());
            return call("BatchNorm", Map.of(), y, p.get(1), p.get(2), p.get(3), p.get(4)).relu();
          };
      NDArray x = normal(2, 3, 5, 5).asType(dtype);
      try (var frozen = FrozenModel.of(freezer, x, model)) {
        assertEquals(dtype, frozen.apply(x).dtype());
        assertNear(
            model.apply(x), frozen.apply(x), dtype == DType.FLOAT64 ? 1e-12 : 2e-3, "in " + dtype);
        assertTrue(frozen.operators().contains(CONVOLUTION));
      }
    }
  }

  @EverySetup
  void rectifiersKeepNaNAndTinyNumbers() {
    float[] values = {Float.NaN, Float.POSITIVE_INFINITY, 1e-30f, -1e-30f, 0, -3, 3, 7, -3e38f};
    NDArray x = NDArray.of(values, values.length, 1, 1, 1);
    NDArray weight = NDArray.ones(19, 1, 1, 1);
    Map<String, String> window = Map.of("kernel", "(1, 1)", "num_filter", "19", "no_bias", "1");
    for (UnaryOperator<NDArray> rectifier : List.of(RELU, RELU6, LEAKY)) {
      UnaryOperator<NDArray> model = y -> rectifier.apply(call("Convolution", window, y, weight));
      try (var frozen = FrozenModel.of(freezer, x, model)) {
        assertEquals(List.of(CONVOLUTION), frozen.operators());
        assertClose(model.apply(x), frozen.apply(x), Tolerance.EXACT);
      }
    }
  }

  @Test
  void aGraphFrozenForOneBackEndRunsOnAnyOther() {
    UnaryOperator<NDArray> model =
        chain(
            List.of(
                resNet(),
                convolution(40, 12, 3, 1, 4),
                mobileNet(),
                deconvolution(12, 5, 1),
                dense(500, 21)));
    NDArray x = normal(2, 3, 9, 9);
    NDArray expected = model.apply(x);
    for (Setup first : Setup.all()) {
      try (var frozen = first.call(() -> FrozenModel.of(freezer, x, model))) {
        for (Setup second : Setup.all()) {
          assertNear(
              expected, second.call(() -> frozen.apply(x)), TOLERANCE, first + ", " + second);
        }
      }
    }
  }

  @Test
  void largeImagesAndDepthwiseLayersFitInModestMemoryWithThePortableKernels() {
    UnaryOperator<NDArray> model =
        chain(
            List.of(
                convolution(3, 64, 3),
                batchNorm(64),
                RELU,
                convolution(64, 64, 3, 2, 64),
                RELU6,
                convolution(64, 128, 3)));
    NDArray x = normal(2, 3, 224, 224);
    var portable = Setup.of("jvm");
    var results = new ArrayList<NDArray>();
    try (var frozen = portable.call(() -> FrozenModel.of(freezer, x, model))) {
      List<Long> sizes =
          Functions.allocations(() -> results.add(portable.call(() -> frozen.apply(x))));
      assertTrue(sizes.stream().mapToLong(Long::longValue).sum() < 160 << 20, sizes.toString());
    }
    assertNear(model.apply(x), results.getFirst(), TOLERANCE, "the result");
  }
}
