package dev.hadron.ops;

import static dev.hadron.internal.ops.Refusals.requireShape;

import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.internal.ir.Shapes;
import dev.hadron.internal.ops.Refusals;
import dev.hadron.internal.ops.Routine;
import dev.hadron.internal.ops.Temporaries;
import dev.hadron.internal.ops.array.Views;
import dev.hadron.internal.ops.image.Colour;
import dev.hadron.internal.ops.image.Pixels;
import dev.hadron.internal.ops.image.Resampling;
import dev.hadron.internal.ops.image.Warping;
import dev.hadron.internal.ops.symbolic.Deferral;
import java.util.Arrays;
import java.util.List;

/**
 * Functions of images. An <i>image</i> is (height, width, channels), as it is decoded; a
 * <i>tensor</i> is (channels, height, width), as networks take it. Either may have a leading axis
 * for a batch. Results for uint8 images stay within 0 to 255.
 */
public final class Images {
  /** How new pixels are made, as in OpenCV. */
  public enum Interpolation {
    /** The pixel at the new one's top left. */
    NEAREST,
    /** From 2 by 2 pixels. */
    LINEAR,
    /** From 4 by 4 pixels. */
    CUBIC,
    /** The mean over the covered area, which is best for shrinking. */
    AREA,
    /** From 8 by 8 pixels. */
    LANCZOS
  }

  private Images() {}

  /** Returns the float32 tensor of an image, divided by 255. */
  public static NDArray toTensor(NDArray image) {
    return Routine.apply("toTensor", List.of(), image, Pixels::toTensor);
  }

  /** Returns {@code (tensor - mean) / deviation}. Each has one number, or one for each channel. */
  public static NDArray normalize(NDArray tensor, double[] mean, double[] deviation) {
    List<Double> means = Arrays.stream(mean).boxed().toList();
    List<Double> deviations = Arrays.stream(deviation).boxed().toList();
    return Routine.apply(
        "normalize",
        List.of(means, deviations),
        tensor,
        x -> Pixels.normalize(x, means, deviations));
  }

  /** Returns an image of another size. */
  public static NDArray resize(NDArray image, int width, int height, Interpolation interpolation) {
    return Routine.apply(
        "resize",
        List.of(width, height, interpolation),
        image,
        x -> Pixels.resize(x, width, height, Resampling.valueOf(interpolation.name())));
  }

  /** Returns a view of a window, which must lie in the image. */
  public static NDArray crop(NDArray image, int x, int y, int width, int height) {
    try {
      return Deferral.lift(
          "crop",
          image,
          whole -> Temporaries.around(() -> Pixels.crop(whole, x, y, width, height)));
    } catch (IllegalArgumentException e) {
      throw Refusals.under("crop", e, "");
    }
  }

  /** Multiplies an image by a factor. */
  public static NDArray adjustBrightness(NDArray image, double factor) {
    return adjust("adjustBrightness", Colour.BRIGHTNESS, image, factor);
  }

  /** Multiplies each pixel's distance from the image's mean gray by a factor. */
  public static NDArray adjustContrast(NDArray image, double factor) {
    return adjust("adjustContrast", Colour.CONTRAST, image, factor);
  }

  /** Multiplies each RGB pixel's distance from its own gray by a factor. */
  public static NDArray adjustSaturation(NDArray image, double factor) {
    return adjust("adjustSaturation", Colour.SATURATION, image, factor);
  }

  /** Turns the hue of an RGB image. A third of a turn makes red green. */
  public static NDArray adjustHue(NDArray image, double turns) {
    return adjust("adjustHue", Colour.HUE, image, turns);
  }

  /** The amount is an input, since augmentation changes it on every call. */
  private static NDArray adjust(String name, Colour colour, NDArray image, double amount) {
    try (NDArray by = NDArray.full(Shapes.SCALAR, amount, DType.FLOAT64)) {
      return Routine.apply(
          name, List.of(), List.of(image, by), in -> colour.adjust(in.get(0), in.get(1)));
    }
  }

  /**
   * Reads a batch of tensors between their pixels, with zeros outside them.
   *
   * @param grid (batch, 2, height, width): x, then y, with -1 and 1 at the centres of the outermost
   *     pixels
   */
  public static NDArray sample(NDArray tensors, NDArray grid) {
    return Routine.apply(
        "sample", List.of(), List.of(tensors, grid), in -> Warping.sample(in.get(0), in.get(1)));
  }

  /** Returns the grid for {@link #sample} that transforms (batch, 2, 3) make of (x, y, 1). */
  public static NDArray affineGrid(NDArray transforms, int height, int width) {
    return Routine.apply(
        "affineGrid",
        List.of(height, width),
        transforms,
        x -> {
          requireShape("the transforms", x, x.shape().get(0), 2, 3);
          return Warping.affineGrid(Views.merge(x, 1, 3), height, width);
        });
  }
}
