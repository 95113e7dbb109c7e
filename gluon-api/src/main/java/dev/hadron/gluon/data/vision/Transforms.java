package dev.hadron.gluon.data.vision;

import static java.util.Objects.requireNonNull;

import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.Operators;
import dev.hadron.Scope;
import dev.hadron.Shape;
import dev.hadron.gluon.data.Dataset;
import dev.hadron.gluon.internal.Require;
import dev.hadron.internal.dispatch.RandomKeys;
import dev.hadron.ops.Images;
import dev.hadron.ops.Images.Interpolation;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.DoubleSupplier;
import java.util.function.Function;
import java.util.function.IntUnaryOperator;
import java.util.function.UnaryOperator;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/**
 * Gluon's image transforms, for {@link Dataset#transformData} and {@link Dataset#mapData}. They
 * take an image (height, width, channels), except that {@link #normalize} and the rotations take
 * what {@link #toTensor} gives. All take a batch too, and then draw for each of its images.
 *
 * <p>They prepare data, and have no gradients: inside a network, use {@link Images}. Crops, flips
 * and linear resizing compile nothing, so put them first when images differ in size.
 */
public final class Transforms {
  /** What a rotation does about the corners. */
  public enum Zoom {
    /** Keeps the scale, so corners are lost and black ones appear. */
    NONE,
    /** Enlarges until no black shows. */
    IN,
    /** Shrinks until the whole image shows. */
    OUT
  }

  private static final String NAME = "Transforms";

  /** How often Gluon draws a window before it takes the centre. */
  private static final int CROP_ATTEMPTS = 10;

  private static final int MAX_SIDE = 1 << 24;

  /** Blue's weight in gray, by ITU-R BT.601. */
  private static final double BLUE_LUMA = 0.114;

  private Transforms() {}

  /** Applies transforms in order. */
  @SafeVarargs
  public static UnaryOperator<NDArray> compose(UnaryOperator<NDArray>... transforms) {
    var steps = new ArrayList<UnaryOperator<NDArray>>();
    for (UnaryOperator<NDArray> transform : transforms) {
      steps.add(requireNonNull(transform, "transform"));
    }
    return image -> inTurn(steps, image);
  }

  /** Applies a transform that keeps the shape to each image with a probability. */
  public static UnaryOperator<NDArray> randomApply(
      UnaryOperator<NDArray> transform, double probability) {
    requireProbability(probability);
    return eachImage(image -> random().nextDouble() < probability ? transform.apply(image) : image);
  }

  /** Converts the elements. */
  public static UnaryOperator<NDArray> cast(DType dtype) {
    return image -> image.asType(dtype);
  }

  /** Gives float32 (channels, height, width), divided by 255. */
  public static UnaryOperator<NDArray> toTensor() {
    return Images::toTensor;
  }

  /** Gives {@code (tensor - mean) / deviation}. */
  public static UnaryOperator<NDArray> normalize(double mean, double deviation) {
    return normalize(new double[] {mean}, new double[] {deviation});
  }

  /** Normalizes each channel by its own numbers. */
  public static UnaryOperator<NDArray> normalize(double[] mean, double[] deviation) {
    double[] means = Arrays.stream(mean).map(value -> finite("mean", value)).toArray();
    double[] deviations =
        Arrays.stream(deviation).map(value -> Require.positive(NAME, "deviation", value)).toArray();
    return tensor -> {
      Shape shape = tensor.shape();
      if (shape.rank() >= 3
          && shape.get(-3) > Raster.MAX_COLOURS
          && shape.get(-1) <= Raster.MAX_COLOURS) {
        throw new IllegalArgumentException(
            "normalize needs (channels, height, width), but "
                + shape
                + " has its channels last. Put it after toTensor.");
      }
      return Images.normalize(tensor, means, deviations);
    };
  }

  /** Stretches to a size, linearly. */
  public static UnaryOperator<NDArray> resize(int width, int height) {
    return resize(width, height, Interpolation.LINEAR);
  }

  /** Stretches to a size. All but linear interpolation compile a plan for each size of image. */
  public static UnaryOperator<NDArray> resize(int width, int height, Interpolation interpolation) {
    requireSize(width, height);
    return requireNonNull(interpolation, "interpolation") == Interpolation.LINEAR
        ? cut(width, height, Raster::whole)
        : image -> Images.resize(Raster.requireChannelsLast(image), width, height, interpolation);
  }

  /** Gives the shorter side a length and keeps the proportions, linearly. */
  public static UnaryOperator<NDArray> resizeShorterSide(int pixels) {
    return resizeShorterSide(pixels, Interpolation.LINEAR);
  }

  /** Gives the shorter side a length and keeps the proportions. */
  public static UnaryOperator<NDArray> resizeShorterSide(int pixels, Interpolation interpolation) {
    requireSize(pixels, pixels);
    return image -> {
      var old = new Raster(image);
      long shorter = Math.min(old.width(), old.height());
      IntUnaryOperator scaled =
          side -> Math.clamp((long) side * pixels / shorter, 1, Integer.MAX_VALUE);
      return resize(scaled.applyAsInt(old.width()), scaled.applyAsInt(old.height()), interpolation)
          .apply(image);
    };
  }

  /** Keeps a window, which must lie in the image. */
  public static UnaryOperator<NDArray> crop(int x, int y, int width, int height) {
    Require.atLeast(NAME, "window's x", x, 0);
    Require.atLeast(NAME, "window's y", y, 0);
    return cut(
        width,
        height,
        old -> {
          if (width > old.width() - x || height > old.height() - y) {
            throw new IllegalArgumentException(
                "crop: a window of %d by %d at (%d, %d) does not lie in an image of %d by %d"
                    .formatted(width, height, x, y, old.width(), old.height()));
          }
          return Window.of(x, y, width, height);
        });
  }

  /**
   * Keeps the centre. From a smaller image, it enlarges the largest window of these proportions.
   */
  public static UnaryOperator<NDArray> centerCrop(int width, int height) {
    return cut(width, height, old -> centre(old, width, height));
  }

  /** Keeps a window at a random place. A smaller image is treated as by {@link #centerCrop}. */
  public static UnaryOperator<NDArray> randomCrop(int width, int height) {
    return randomCrop(width, height, 0);
  }

  /** Keeps a random window of the image with a black margin around it. */
  public static UnaryOperator<NDArray> randomCrop(int width, int height, int margin) {
    within("margin", margin, 0, MAX_SIDE);
    return cut(
        width,
        height,
        old ->
            Window.fitted(width, height, old.width() + 2 * margin, old.height() + 2 * margin)
                .anywhereIn(old.width(), old.height(), margin, random()));
  }

  /** Resizes a random window of 8 to 100% of the area, with proportions from 3:4 to 4:3. */
  public static UnaryOperator<NDArray> randomResizedCrop(int width, int height) {
    return randomResizedCrop(width, height, 0.08, 1, 3.0 / 4, 4.0 / 3);
  }

  /** Resizes a random window whose share of the area, and width over height, are within bounds. */
  public static UnaryOperator<NDArray> randomResizedCrop(
      int width,
      int height,
      double leastArea,
      double mostArea,
      double leastRatio,
      double mostRatio) {
    DoubleSupplier areas =
        uniform(
            "area",
            Require.positive(NAME, "least area", leastArea),
            within("most area", mostArea, 0, 1));
    within(
        "most ratio",
        mostRatio,
        Require.positive(NAME, "least ratio", leastRatio),
        Double.MAX_VALUE);
    DoubleSupplier logRatios = uniform("ratio", Math.log(leastRatio), Math.log(mostRatio));
    return cut(
        width,
        height,
        old -> {
          for (int attempt = 0; attempt < CROP_ATTEMPTS; attempt++) {
            double area = areas.getAsDouble() * old.width() * old.height();
            double ratio = Math.exp(logRatios.getAsDouble());
            long across = Math.max(1, Math.round(Math.sqrt(area * ratio)));
            long down = Math.max(1, Math.round(Math.sqrt(area / ratio)));
            if (across <= old.width() && down <= old.height()) {
              return Window.of(0, 0, (int) across, (int) down)
                  .anywhereIn(old.width(), old.height(), 0, random());
            }
          }
          return centre(old, width, height);
        });
  }

  /** Mirrors half of the images. */
  public static UnaryOperator<NDArray> randomFlipLeftRight() {
    return randomFlipLeftRight(0.5);
  }

  /** Mirrors with a probability. */
  public static UnaryOperator<NDArray> randomFlipLeftRight(double probability) {
    return flip(probability, 0);
  }

  /** Turns half of the images upside down. */
  public static UnaryOperator<NDArray> randomFlipTopBottom() {
    return randomFlipTopBottom(0.5);
  }

  /** Turns upside down with a probability. */
  public static UnaryOperator<NDArray> randomFlipTopBottom(double probability) {
    return flip(0, probability);
  }

  /** Turns a tensor anticlockwise. */
  public static UnaryOperator<NDArray> rotate(double degrees, Zoom zoom) {
    return randomRotation(degrees, degrees, zoom);
  }

  /** Turns a tensor by a random angle. */
  public static UnaryOperator<NDArray> randomRotation(
      double leastDegrees, double mostDegrees, Zoom zoom) {
    requireNonNull(zoom, "zoom");
    DoubleSupplier degrees = uniform("angle", leastDegrees, mostDegrees);
    return tensor -> Rotation.apply(tensor, degrees, zoom);
  }

  /** Multiplies by a random factor between two bounds, such as 0.6 and 1.4. */
  public static UnaryOperator<NDArray> randomBrightness(double least, double most) {
    return adjust(factors("brightness", least, most), Images::adjustBrightness);
  }

  /** Multiplies the contrast by a random factor. */
  public static UnaryOperator<NDArray> randomContrast(double least, double most) {
    return adjust(factors("contrast", least, most), Images::adjustContrast);
  }

  /** Multiplies the saturation by a random factor. */
  public static UnaryOperator<NDArray> randomSaturation(double least, double most) {
    return adjust(factors("saturation", least, most), Images::adjustSaturation);
  }

  /**
   * Does what MXNet's {@code RandomSaturation} does, to repeat a run of it. By a fault, that takes
   * only the blue term of a pixel's gray, and so mostly changes the brightness.
   */
  public static UnaryOperator<NDArray> randomSaturationAsMxnet(double least, double most) {
    return adjust(factors("saturation", least, most), Transforms::saturateFromBlue);
  }

  /** Turns the hue by a random part of a turn, such as from -0.1 to 0.1. */
  public static UnaryOperator<NDArray> randomHue(double least, double most) {
    return adjust(uniform("hue", least, most), Images::adjustHue);
  }

  /**
   * Changes four things in random order: the first three by factors within so much of 1, and the
   * hue by up to so much of a turn. An amount of 0 leaves one alone.
   */
  public static UnaryOperator<NDArray> randomColorJitter(
      double brightness, double contrast, double saturation, double hue) {
    var steps = new ArrayList<UnaryOperator<NDArray>>();
    if (Require.atLeast(NAME, "brightness", brightness, 0) > 0) {
      steps.add(randomBrightness(Math.max(0, 1 - brightness), 1 + brightness));
    }
    if (Require.atLeast(NAME, "contrast", contrast, 0) > 0) {
      steps.add(randomContrast(Math.max(0, 1 - contrast), 1 + contrast));
    }
    if (Require.atLeast(NAME, "saturation", saturation, 0) > 0) {
      steps.add(randomSaturation(Math.max(0, 1 - saturation), 1 + saturation));
    }
    if (Require.atLeast(NAME, "hue", hue, 0) > 0) {
      steps.add(randomHue(-hue, hue));
    }
    return eachImage(
        image -> {
          var order = new ArrayList<>(steps);
          Collections.shuffle(order, random());
          return inTurn(order, image);
        });
  }

  /** Adds AlexNet's noise along the principal colours of ImageNet, to values from 0 to 255. */
  public static UnaryOperator<NDArray> randomLighting(double deviation) {
    Map<String, String> attributes =
        Map.of("alpha_std", String.valueOf(Require.atLeast(NAME, "deviation", deviation, 0)));
    return eachImage(
        image -> Operators.invoke("_image_random_lighting", attributes, List.of(image)).getFirst());
  }

  /** Takes the colour out of an image with a probability. It keeps its three channels. */
  public static UnaryOperator<NDArray> randomGray(double probability) {
    return randomApply(image -> Images.adjustSaturation(image, 0), probability);
  }

  private static NDArray saturateFromBlue(NDArray image, double factor) {
    if (image.shape().get(-1) == 1) {
      return image;
    }
    return Scope.call(
        () -> {
          NDArray values = image.asType(DType.FLOAT32);
          NDArray blend =
              values.mul(factor).add(values.slice(-1, 2, 3).mul(BLUE_LUMA * (1 - factor)));
          return (image.dtype() == DType.UINT8 ? blend.clip(0, 255) : blend).asType(image.dtype());
        });
  }

  private static NDArray inTurn(List<UnaryOperator<NDArray>> steps, NDArray image) {
    return Scope.call(
        () -> {
          NDArray result = image;
          for (UnaryOperator<NDArray> step : steps) {
            result = step.apply(result);
          }
          return result;
        });
  }

  private static UnaryOperator<NDArray> eachImage(UnaryOperator<NDArray> transform) {
    return images ->
        images.shape().rank() != 4
            ? transform.apply(images)
            : Scope.call(
                () ->
                    Dataset.of(images)
                        .transformData(transform)
                        .get(IntStream.range(0, Math.toIntExact(images.shape().get(0))).toArray())
                        .data());
  }

  private static UnaryOperator<NDArray> adjust(
      DoubleSupplier amounts, BiFunction<NDArray, Double, NDArray> adjustment) {
    return eachImage(image -> adjustment.apply(image, amounts.getAsDouble()));
  }

  private static UnaryOperator<NDArray> cut(
      int width, int height, Function<Raster, Window> window) {
    requireSize(width, height);
    return image -> {
      var old = new Raster(image);
      return old.cut(() -> window.apply(old), width, height);
    };
  }

  private static UnaryOperator<NDArray> flip(double leftRight, double topBottom) {
    requireProbability(leftRight);
    requireProbability(topBottom);
    return image -> {
      var old = new Raster(image);
      RandomGenerator random = random();
      return old.cut(
          () ->
              old.whole().flipped(random.nextDouble() < leftRight, random.nextDouble() < topBottom),
          old.width(),
          old.height());
    };
  }

  private static Window centre(Raster old, int width, int height) {
    return Window.fitted(width, height, old.width(), old.height())
        .centredIn(old.width(), old.height());
  }

  /** Follows the loader's seed in a loader, and otherwise {@code Sampling.seed}. */
  private static RandomGenerator random() {
    return RandomKeys::next;
  }

  private static DoubleSupplier factors(String setting, double least, double most) {
    return uniform(setting, Require.atLeast(NAME, "least " + setting, least, 0), most);
  }

  private static DoubleSupplier uniform(String setting, double least, double most) {
    if (finite(setting, least) > finite(setting, most)) {
      throw new IllegalArgumentException(
          "%s: the least %s, %s, is above the most, %s".formatted(NAME, setting, least, most));
    }
    return () -> least == most ? least : random().nextDouble(least, most);
  }

  private static void requireSize(int width, int height) {
    within("width", width, 1, MAX_SIDE);
    within("height", height, 1, MAX_SIDE);
  }

  private static void requireProbability(double probability) {
    within("probability", probability, 0, 1);
  }

  private static double finite(String setting, double value) {
    if (!Double.isFinite(value)) {
      throw new IllegalArgumentException(
          "%s: the %s must be finite, but it is %s".formatted(NAME, setting, value));
    }
    return value;
  }

  private static double within(String setting, double value, double least, double most) {
    if (!(value >= least && value <= most)) {
      throw new IllegalArgumentException(
          "%s: the %s must be from %s to %s, but it is %s"
              .formatted(NAME, setting, least, most, value));
    }
    return value;
  }
}
