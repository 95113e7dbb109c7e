package dev.hadron.internal.ops.image;

import static dev.hadron.internal.ops.Refusals.require;

import dev.hadron.NDArray;
import dev.hadron.internal.ops.array.Casts;
import dev.hadron.internal.ops.array.Split;
import dev.hadron.internal.ops.pointwise.Elements;
import java.util.List;
import java.util.function.IntFunction;

/** Changes to gray or RGB images, whose channels are last, by an amount. For definitions. */
public enum Colour {
  /** Multiplies by the amount. */
  BRIGHTNESS,

  /** Multiplies the distance from the image's mean gray. */
  CONTRAST,

  /** Multiplies the distance from each pixel's gray. */
  SATURATION,

  /** Turns the colour wheel by the amount, in whole turns. */
  HUE,

  /** Adds the principal components of ImageNet's pixels, weighted by three amounts. */
  LIGHTING;

  /** The luma weights of ITU-R BT.601. */
  private static final double[] LUMA = {0.299, 0.587, 0.114};

  // For values up to 255, as in MXNet's and Torch's versions of AlexNet's augmentation.
  private static final double[] EIGENVALUES = {55.46, 4.794, 1.148};
  private static final double[] EIGENVECTORS = {
    -0.5675, 0.7192, 0.4009, -0.5808, -0.0045, -0.8140, -0.5836, -0.6948, 0.4203
  };

  public NDArray adjust(NDArray image, NDArray amount) {
    int height = Pixels.heightAxis(image);
    long channels = image.shape().get(-1);
    require(
        channels == 1 || channels == 3 || this == BRIGHTNESS,
        "needs 1 or 3 channels, on the last axis, but the shape is %s",
        image.shape());
    if (channels == 1 && this != BRIGHTNESS && this != CONTRAST) {
      return image;
    }
    NDArray x = Casts.widen(image);
    NDArray by = Casts.ifNeeded(amount, x.dtype());
    return Pixels.saturate(
        switch (this) {
          case BRIGHTNESS -> x.mul(by);
          case CONTRAST -> blend(x, gray(x).meanKeepingAxes(height, height + 1), by);
          case SATURATION -> blend(x, gray(x), by);
          case HUE -> image.dtype().isFloating() ? turn(x, by) : turn(x, by).round();
          case LIGHTING ->
              x.add(
                  NDArray.of(EIGENVECTORS, 3, 3)
                      .mul(NDArray.of(EIGENVALUES))
                      .asType(x.dtype())
                      .matmul(by));
        },
        image.dtype());
  }

  private static NDArray gray(NDArray x) {
    return x.shape().get(-1) == 1
        ? x
        : x.mul(NDArray.of(LUMA).asType(x.dtype())).sumKeepingAxes(-1);
  }

  private static NDArray blend(NDArray x, NDArray gray, NDArray amount) {
    return x.mul(amount).add(gray.mul(amount.neg().add(1)));
  }

  /**
   * A pixel's largest and smallest channel stay as they are. The hue is counted in sixths of a
   * turn.
   */
  private static NDArray turn(NDArray x, NDArray turns) {
    List<NDArray> rgb = Split.evenly(x, -1, 3);
    NDArray largest = rgb.get(0).maximum(rgb.get(1)).maximum(rgb.get(2));
    NDArray range = largest.sub(rgb.get(0).minimum(rgb.get(1)).minimum(rgb.get(2)));
    NDArray divisor = Elements.keep(range, range, 1);
    IntFunction<NDArray> near =
        channel ->
            rgb.get((channel + 1) % 3)
                .sub(rgb.get((channel + 2) % 3))
                .div(divisor)
                .add(2L * channel);
    NDArray hue =
        Elements.choose(
            rgb.get(0).eq(largest),
            near.apply(0),
            Elements.choose(rgb.get(1).eq(largest), near.apply(1), near.apply(2)));
    NDArray place = hue.add(turns.mul(6)).add(NDArray.of(new int[] {5, 3, 1})).mod(6);
    return largest.sub(range.mul(place.minimum(place.neg().add(4)).clip(0, 1)));
  }
}
