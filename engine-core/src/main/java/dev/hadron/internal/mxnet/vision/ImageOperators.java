package dev.hadron.internal.mxnet.vision;

import static dev.hadron.internal.ops.Refusals.require;

import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.internal.ir.Shapes;
import dev.hadron.internal.ir.TensorType;
import dev.hadron.internal.mxnet.schema.Family;
import dev.hadron.internal.mxnet.schema.Invocation;
import dev.hadron.internal.ops.array.Split;
import dev.hadron.internal.ops.image.Colour;
import dev.hadron.internal.ops.image.Pixels;
import dev.hadron.internal.ops.image.Resampling;
import dev.hadron.internal.ops.pointwise.Elements;
import dev.hadron.internal.ops.random.Distribution;
import dev.hadron.internal.ops.random.Draws;
import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;

/** Gluon's image transforms. The images of a batch share each random choice. */
public final class ImageOperators {
  /** In the order of OpenCV's codes. */
  private static final List<Resampling> INTERPOLATIONS =
      List.of(
          Resampling.NEAREST,
          Resampling.LINEAR,
          Resampling.CUBIC,
          Resampling.AREA,
          Resampling.LANCZOS);

  private static final List<Colour> JITTERED =
      List.of(Colour.BRIGHTNESS, Colour.CONTRAST, Colour.SATURATION, Colour.HUE);
  private static final TensorType ONE_NUMBER = new TensorType(DType.FLOAT32, Shapes.SCALAR);

  private ImageOperators() {}

  public static void declare(Family family) {
    family.define("_image_to_tensor", "data").as(call -> Pixels.toTensor(call.data()));
    family
        .define("_image_normalize", "data")
        .floats("mean", "0")
        .floats("std", "1")
        .as(
            call ->
                call.likeData(
                    Pixels.normalize(call.data(), call.numbers("mean"), call.numbers("std"))));
    family
        .define("_image_crop", "data")
        .integer("x")
        .integer("y")
        .integer("width")
        .integer("height")
        .as(
            call ->
                Pixels.crop(
                    call.data(),
                    call.integer("x"),
                    call.integer("y"),
                    call.integer("width"),
                    call.integer("height")));
    family
        .define("_image_resize", "data")
        .ints("size")
        .flags("keep_ratio")
        .integer("interp", 1)
        .as(ImageOperators::resize);
    flips(family, "left_right", 1);
    flips(family, "top_bottom", 0);
    for (Colour colour : JITTERED) {
      family
          .define("_image_random_" + nameOf(colour), "data")
          .float32("min_factor")
          .float32("max_factor")
          .as(
              call ->
                  colour.adjust(
                      call.data(),
                      Distribution.UNIFORM.draw(
                          ONE_NUMBER, call.number("min_factor"), call.number("max_factor"))));
    }
    family
        .define("_image_random_color_jitter", "data")
        .float32("brightness")
        .float32("contrast")
        .float32("saturation")
        .float32("hue")
        .as(ImageOperators::jitter);
    family
        .define("_image_adjust_lighting", "data")
        .floats("alpha")
        .as(
            call ->
                Colour.LIGHTING.adjust(
                    call.data(),
                    NDArray.of(
                        call.numbers("alpha", 3).stream()
                            .mapToDouble(Double::doubleValue)
                            .toArray())));
    family
        .define("_image_random_lighting", "data")
        .float32("alpha_std", 0.05)
        .as(
            call ->
                Colour.LIGHTING.adjust(
                    call.data(),
                    Distribution.NORMAL.draw(
                        ONE_NUMBER.with(Shape.of(3)), 0, call.number("alpha_std"))));
  }

  private static void flips(Family family, String direction, int axisAfterHeight) {
    UnaryOperator<NDArray> flip = image -> image.flip(Pixels.heightAxis(image) + axisAfterHeight);
    family.define("_image_flip_" + direction, "data").as(call -> flip.apply(call.data()));
    family
        .define("_image_random_flip_" + direction, "data")
        .as(
            call ->
                Elements.choose(
                    Distribution.BERNOULLI.draw(ONE_NUMBER, 0.5),
                    flip.apply(call.data()),
                    call.data()));
  }

  /** The size is (width, height). With {@code keep_ratio}, one number is the shorter side. */
  private static NDArray resize(Invocation call) {
    List<Integer> size = call.ints("size");
    int code = call.integer("interp");
    require(
        (size.size() == 1 || size.size() == 2) && code >= 0 && code < INTERPOLATIONS.size(),
        "needs one size or two, and an interp from 0 to %d",
        INTERPOLATIONS.size() - 1);
    long height = call.shape().get(Pixels.heightAxis(call.data()));
    long width = call.shape().get(-2);
    long shorter = Math.max(1, Math.min(height, width));
    return size.size() == 1 && call.flag("keep_ratio")
        ? Pixels.resize(
            call.data(),
            width * size.getFirst() / shorter,
            height * size.getFirst() / shorter,
            INTERPOLATIONS.get(code))
        : Pixels.resize(call.data(), size.getFirst(), size.getLast(), INTERPOLATIONS.get(code));
  }

  /** The order is random too, so each turn computes every change and keeps one. */
  private static NDArray jitter(Invocation call) {
    List<Colour> changes =
        JITTERED.stream().filter(colour -> call.number(nameOf(colour)) > 0).toList();
    List<NDArray> amounts =
        changes.stream()
            .map(
                colour -> {
                  double neutral = colour == Colour.HUE ? 0 : 1;
                  return Distribution.UNIFORM.draw(
                      ONE_NUMBER,
                      neutral - call.number(nameOf(colour)),
                      neutral + call.number(nameOf(colour)));
                })
            .toList();
    NDArray image = call.data();
    for (NDArray chosen : Split.unstack(Draws.permutation(changes.size()), 0)) {
      NDArray before = image;
      for (int i = 0; i < changes.size(); i++) {
        image = Elements.choose(chosen.eq(i), changes.get(i).adjust(before, amounts.get(i)), image);
      }
    }
    return image;
  }

  private static String nameOf(Colour colour) {
    return colour.name().toLowerCase(Locale.ROOT);
  }
}
