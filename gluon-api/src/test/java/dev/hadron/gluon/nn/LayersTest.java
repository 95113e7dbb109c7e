package dev.hadron.gluon.nn;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.hadron.Autograd;
import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.gluon.Initializer;
import dev.hadron.gluon.Layer;
import dev.hadron.testing.EverySetup;
import dev.hadron.testing.Scoped;
import org.junit.jupiter.api.Test;

/** Each layer's settings reach its operator, on values that can be checked by eye. */
@Scoped
class LayersTest {
  /** One image with the pixels 1 to 9. */
  private static NDArray image() {
    return NDArray.arange(9).add(1.0).reshape(1, 1, 3, 3);
  }

  /** Applies a layer whose weights are all 1. */
  private static void assertGives(Layer layer, NDArray input, Shape shape, double... expected) {
    try (layer) {
      layer.initialize(Initializer.constant(1));
      NDArray output = layer.apply(input);
      assertEquals(shape, output.shape());
      assertArrayEquals(expected, output.toDoubleArray(), 1e-5);
    }
  }

  @EverySetup
  void convolution() {
    assertGives(Conv2D.of(1, 2), image(), Shape.of(1, 1, 2, 2), 12, 16, 24, 28);
    assertGives(
        Conv2D.of(1, 1, 3).stride(2, 1).inChannels(1), image(), Shape.of(1, 1, 2, 1), 6, 24);
    assertGives(
        Conv2D.of(1, 2).dilation(2).padding(0, 1), image(), Shape.of(1, 1, 1, 3), 10, 20, 10);
    assertGives(
        Conv2D.of(3, 1, 3).groups(3).noBias(),
        image().reshape(1, 3, 1, 3),
        Shape.of(1, 3, 1, 1),
        6,
        15,
        24);
  }

  @EverySetup
  void pooling() {
    Shape square = Shape.of(1, 1, 2, 2);
    assertGives(MaxPool2D.of(2).stride(1), image(), square, 5, 6, 8, 9);
    assertGives(MaxPool2D.of(2).padding(1), image().neg(), square, -1, -2, -4, -5);
    assertGives(AvgPool2D.of(2).padding(1), image(), square, 0.25, 1.25, 2.75, 7);
    assertGives(AvgPool2D.of(2).padding(1).excludePadding(), image(), square, 1, 2.5, 5.5, 7);
    assertGives(AvgPool2D.of(3, 1), image(), Shape.of(1, 1, 1, 3), 4, 5, 6);
  }

  @Test
  void dense() {
    assertGives(Dense.of(2), image(), Shape.of(1, 2), 45, 45);
    assertGives(Dense.of(1).noFlatten().inUnits(3), image(), Shape.of(1, 1, 3, 1), 6, 15, 24);
    assertGives(Flatten.of(), image().slice(2, 0, 1), Shape.of(1, 3), 1, 2, 3);
  }

  @EverySetup
  void batchNormalization() {
    NDArray batch = NDArray.of(new float[] {0, 8}, 2, 1);
    assertGives(BatchNorm.of().epsilon(3), batch, Shape.of(2, 1), 0, 4);
    try (var layer = BatchNorm.of().epsilon(9).momentum(0.75).inChannels(1);
        var _ = Autograd.trainMode()) {
      layer.initialize(Initializer.xavier());
      assertArrayEquals(new float[] {-0.8f, 0.8f}, layer.apply(batch).toFloatArray(), 1e-6f);
      assertEquals(1, layer.parameters().get("running_mean").data().item(), 1e-6);
    }
  }

  @Test
  void activationsHoldAtTheExtremes() {
    NDArray x = NDArray.of(new float[] {-200, -1, 0, 3, 200});
    Shape shape = x.shape();
    assertGives(Activation.relu(), x, shape, 0, 0, 0, 3, 200);
    assertGives(
        Activation.sigmoid(), x, shape, 0, 1 / (1 + Math.E), 0.5, 1 / (1 + Math.exp(-3)), 1);
    assertGives(Activation.tanh(), x, shape, -1, Math.tanh(-1), 0, Math.tanh(3), 1);
    assertGives(
        Activation.softRelu(),
        x,
        shape,
        0,
        Math.log1p(1 / Math.E),
        Math.log(2),
        Math.log1p(Math.exp(3)),
        200);
    assertGives(Activation.softSign(), x, shape, -200.0 / 201, -0.5, 0, 0.75, 200.0 / 201);
  }
}
