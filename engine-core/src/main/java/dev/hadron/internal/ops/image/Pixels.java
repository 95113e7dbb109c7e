package dev.hadron.internal.ops.image;

import static dev.hadron.internal.ops.Refusals.require;

import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.internal.ops.array.Casts;
import dev.hadron.internal.ops.array.Views;
import dev.hadron.internal.ops.pointwise.Promotion;
import java.util.List;

/** Conversions of images (H, W, C), or batches (N, H, W, C) of them. For definitions. */
public final class Pixels {
  private Pixels() {}

  /** Returns the axis of the height, after checking the rank. */
  public static int heightAxis(NDArray image) {
    require(
        image.shape().rank() == 3 || image.shape().rank() == 4,
        "needs an image, with 3 axes, or a batch, with 4, but the shape is %s",
        image.shape());
    return image.shape().rank() - 3;
  }

  /** Moves the channels before the height, and divides by 255. */
  public static NDArray toTensor(NDArray image) {
    return Views.moveAxis(image, -1, heightAxis(image)).asType(DType.FLOAT32).div(255);
  }

  /** For channels before the height. Each list has one number, or one for each channel. */
  public static NDArray normalize(NDArray tensor, List<Double> mean, List<Double> deviation) {
    NDArray wide = Casts.widen(tensor);
    return Casts.ifNeeded(
        wide.sub(perChannel(wide, mean)).div(perChannel(wide, deviation)),
        Promotion.floating(tensor.dtype()));
  }

  private static NDArray perChannel(NDArray tensor, List<Double> values) {
    long channels = tensor.shape().get(heightAxis(tensor));
    require(
        values.size() == 1 || values.size() == channels,
        "needs one number, or one for each of the %d channels, but has %s",
        channels,
        values);
    return NDArray.of(
            values.stream().mapToDouble(Double::doubleValue).toArray(), values.size(), 1, 1)
        .asType(tensor.dtype());
  }

  public static NDArray crop(NDArray image, long x, long y, long width, long height) {
    int axis = heightAxis(image);
    require(
        x >= 0
            && y >= 0
            && width > 0
            && height > 0
            && height <= image.shape().get(axis) - y
            && width <= image.shape().get(axis + 1) - x,
        "a window %d wide and %d high, at x = %d and y = %d, does not lie in the image %s",
        width,
        height,
        x,
        y,
        image.shape());
    return image.slice(axis, y, y + height).slice(axis + 1, x, x + width);
  }

  public static NDArray resize(NDArray image, long width, long height, Resampling method) {
    NDArray resized = method.resize(image, heightAxis(image), height, width);
    return saturate(image.dtype().isFloating() ? resized : resized.round(), image.dtype());
  }

  /** Converts, with what is beyond a byte's range at its ends. */
  static NDArray saturate(NDArray values, DType dtype) {
    return Casts.ifNeeded(
        switch (dtype) {
          case UINT8 -> values.clip(0, 255);
          case INT8 -> values.clip(Byte.MIN_VALUE, Byte.MAX_VALUE);
          default -> values;
        },
        dtype);
  }
}
