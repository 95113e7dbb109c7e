package dev.hadron.suites.functions;

import static dev.hadron.suites.support.Checks.assertRefused;
import static dev.hadron.suites.support.Checks.assertValues;
import static dev.hadron.suites.support.Functions.call;
import static dev.hadron.testing.ArrayAssertions.assertClose;

import dev.hadron.Autograd;
import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.TaskFailedException;
import dev.hadron.ops.Detection;
import dev.hadron.ops.Images;
import dev.hadron.ops.Nn;
import dev.hadron.ops.Sampling;
import dev.hadron.ops.SlidingWindow;
import dev.hadron.testing.Scoped;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * The typed functions, against the operators that MXNet's cases vouch for, or against values worked
 * by hand.
 */
@Scoped
class FamiliesTest {

  private static NDArray normal(long... shape) {
    return Sampling.normal(0, 1, Shape.of(shape));
  }

  @Test
  void layersWithWindows() {
    NDArray x = normal(2, 4, 6, 5);
    NDArray weight = normal(4, 2, 3, 2);
    var window = SlidingWindow.of(3, 2).stride(2).padding(1, 0);
    Function<Map<String, String>, Map<String, String>> with =
        others -> {
          var all = new HashMap<>(Map.of("kernel", "(3, 2)", "stride", "(2, 2)", "pad", "(1, 0)"));
          all.putAll(others);
          return all;
        };
    NDArray bias = normal(4);
    assertClose(
        call(
            "Convolution",
            with.apply(Map.of("num_filter", "4", "num_group", "2", "dilate", "(2, 2)")),
            x,
            weight,
            bias),
        Nn.convolution(x, weight, bias, window.dilation(2)));
    assertClose(
        call("Deconvolution", with.apply(Map.of("num_filter", "2")), x, weight),
        Nn.transposedConvolution(x, weight, null, window));
    assertClose(call("Pooling", with.apply(Map.of()), x), Nn.maxPool(x, window));
    assertClose(
        call("Pooling", with.apply(Map.of("pool_type", "avg")), x), Nn.averagePool(x, window));
    assertClose(
        call("_contrib_AdaptiveAvgPooling2D", Map.of("output_size", "(4, 2)"), x),
        Nn.adaptiveAveragePool(x, 4, 2));
    assertRefused(
        IllegalArgumentException.class,
        () -> Nn.maxPool(x, window.dilation(2)),
        "Pooling: ",
        "dilated");
    assertRefused(
        IllegalArgumentException.class,
        () -> Nn.convolution(x, weight, null, SlidingWindow.of(3, 3)),
        "Convolution: ",
        "(3, 3)",
        "(4, 2, 3, 2)");
  }

  @Test
  void normalizations() {
    NDArray x = normal(3, 4, 4);
    NDArray gamma = normal(4);
    NDArray beta = normal(4);
    assertClose(
        call("LayerNorm", Map.of("eps", "0.5"), x, gamma, beta), Nn.layerNorm(x, gamma, beta, 0.5));
    assertClose(
        call("InstanceNorm", Map.of("eps", "0.5"), x, gamma, beta),
        Nn.groupNorm(x, gamma, beta, 4, 0.5));
    assertClose(
        call("GroupNorm", Map.of("num_groups", "2"), x, gamma.slice(0, 0, 2), beta.slice(0, 0, 2)),
        Nn.groupNorm(
            x, gamma.slice(0, 0, 2).repeat(2, 0), beta.slice(0, 0, 2).repeat(2, 0), 2, 1e-5));
    NDArray mean = NDArray.zeros(1);
    NDArray variance = NDArray.ones(1);
    Supplier<NDArray> batchNorm =
        () ->
            Nn.batchNorm(
                NDArray.of(new float[] {0, 4}, 2, 1),
                NDArray.ones(1),
                NDArray.zeros(1),
                mean,
                variance,
                0,
                0);
    assertValues(batchNorm.get(), 0, 4);
    assertValues(Autograd.record(batchNorm), -1, 1);
    assertValues(batchNorm.get(), -1, 1);
  }

  @Test
  void activationsLookupsAndLosses() {
    NDArray x = normal(5, 2, 3);
    assertClose(call("LeakyReLU", Map.of(), x), Nn.leakyRelu(x, 0.25));
    assertClose(call("LeakyReLU", Map.of("act_type", "elu"), x), Nn.elu(x, 0.25));
    assertClose(x.div(x.neg().exp().add(1)), Nn.swish(x));
    assertClose(x.matmul(x.get(0).transpose()).add(1), Nn.linear(x, x.get(0), NDArray.ones(2)));
    NDArray labels = NDArray.of(new int[][] {{1, 1}, {2, 0}});
    assertClose(
        call("CTCLoss", Map.of(), x, labels),
        Nn.ctcLoss(x, labels, NDArray.of(new int[] {5, 5}), NDArray.of(new int[] {2, 1}), 0));
    assertClose(
        Nn.oneHot(labels, 5).matmul(x.reshape(5, 6)), Nn.embedding(labels, x.reshape(5, 6)));
    assertRefused(
        TaskFailedException.class, Nn.oneHot(labels, 2)::waitToRead, "from 0 to 1, but one is 2");
    assertRefused(
        TaskFailedException.class,
        Nn.embedding(labels.neg(), x.reshape(5, 6))::waitToRead,
        "embedding failed: an index",
        "but one is -1");
  }

  @ParameterizedTest
  @EnumSource
  void resizing(Images.Interpolation interpolation) {
    NDArray image = Sampling.randint(0, 256, Shape.of(7, 5, 3)).asType(DType.UINT8);
    assertClose(
        call(
            "_image_resize",
            Map.of(
                "size",
                "(3, 4)",
                "interp",
                "" + List.of(Images.Interpolation.values()).indexOf(interpolation)),
            image),
        Images.resize(image, 3, 4, interpolation));
  }

  @Test
  void images() {
    NDArray red = NDArray.of(new int[] {200, 0, 0, 0, 0, 0}, 1, 2, 3).asType(DType.UINT8);
    assertValues(Images.adjustHue(red, 1.0 / 3), 0, 200, 0, 0, 0, 0);
    assertValues(Images.adjustHue(red, -1.0 / 6), 200, 0, 200, 0, 0, 0);
    assertValues(Images.adjustBrightness(red, 2), 255, 0, 0, 0, 0, 0);
    assertValues(Images.adjustSaturation(red, 0), 59, 59, 59, 0, 0, 0);
    assertValues(Images.adjustContrast(red, 0), 29, 29, 29, 29, 29, 29);
    assertClose(
        NDArray.of(new float[] {200 / 255f - 0.5f, -0.25f, -0.125f}, 3, 1, 1),
        Images.normalize(
            Images.toTensor(Images.crop(red, 0, 0, 1, 1)),
            new double[] {0.5},
            new double[] {1, 2, 4}));
    assertRefused(
        IllegalArgumentException.class, () -> Images.crop(red, 1, 0, 2, 1), "crop: ", "(1, 2, 3)");
    NDArray tensors = normal(1, 2, 3, 4);
    assertClose(
        tensors.flip(3),
        Images.sample(
            tensors,
            Images.affineGrid(NDArray.of(new float[] {-1, 0, 0, 0, 1, 0}, 1, 2, 3), 3, 4)));
  }

  @Test
  void boxes() {
    NDArray boxes =
        NDArray.of(new float[][] {{0, 0, 4, 4}, {0, 0, 4, 3}, {0, 1, 4, 5}, {9, 9, 10, 10}});
    assertClose(NDArray.of(new float[] {1, 0.75f, 0.6f, 0}), Detection.iou(boxes, boxes).get(0));
    assertValues(Detection.toCenters(boxes).get(1), 2, 1.5, 4, 3);
    assertClose(boxes, Detection.fromCenters(Detection.toCenters(boxes)));
    assertClose(boxes, Detection.decode(boxes.flip(0), Detection.encode(boxes.flip(0), boxes)));
    // The second suppresses the first, which therefore cannot suppress the third.
    NDArray scores = NDArray.of(new float[] {0.8f, 0.9f, 0.7f, -1});
    assertClose(
        NDArray.of(new boolean[] {false, true, true, true}), Detection.nms(boxes, scores, 0.5));
    assertValues(Detection.nms(boxes, scores, NDArray.of(new int[] {1, 2, 1, 1}), 0.5), 1, 1, 0, 1);
  }

  @Test
  void regions() {
    NDArray features = normal(2, 3, 6, 6);
    NDArray regions = NDArray.of(new float[][] {{1, 1, 2, 9, 11}, {0, -1e9f, 0, 1e9f, 3}});
    assertClose(
        call(
            "_contrib_ROIAlign",
            Map.of("pooled_size", "(3, 2)", "spatial_scale", "0.5", "aligned", "True"),
            features,
            regions),
        Detection.roiAlign(features, regions, 3, 2, 0.5));
    assertClose(
        call(
            "ROIPooling",
            Map.of("pooled_size", "(3, 2)", "spatial_scale", "0.5"),
            features,
            regions),
        Detection.roiPool(features, regions, 3, 2, 0.5));
    assertRefused(
        TaskFailedException.class,
        Detection.roiAlign(features, regions.add(1), 2, 2, 1)::waitToRead,
        "in one of 2 images");
  }
}
