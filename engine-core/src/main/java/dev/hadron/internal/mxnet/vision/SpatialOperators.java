package dev.hadron.internal.mxnet.vision;

import static dev.hadron.internal.ops.Refusals.require;
import static dev.hadron.internal.ops.Refusals.requireRank;

import dev.hadron.NDArray;
import dev.hadron.internal.ir.primitive.Window;
import dev.hadron.internal.mxnet.schema.Family;
import dev.hadron.internal.mxnet.schema.Invocation;
import dev.hadron.internal.ops.Ops;
import dev.hadron.internal.ops.array.Assembly;
import dev.hadron.internal.ops.array.Casts;
import dev.hadron.internal.ops.image.Resampling;
import dev.hadron.internal.ops.image.Warping;
import dev.hadron.internal.ops.nn.Convolution;
import dev.hadron.internal.ops.nn.Deconvolution;
import dev.hadron.internal.ops.nn.Sliding;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.LongUnaryOperator;

/** Resizing and warping of (N, C, H, W) data. */
public final class SpatialOperators {
  private SpatialOperators() {}

  public static void declare(Family family) {
    family
        .define("UpSampling", "data...")
        .integer("scale")
        .integer("num_filter", 0)
        .choice("sample_type", "nearest", "bilinear")
        .required()
        .choice("multi_input_mode", "concat", "sum")
        .ignoring("workspace")
        .as(
            call ->
                call.is("sample_type", "nearest") ? repeatPixels(call) : upsampleByFilter(call));
    family
        .define("_contrib_BilinearResize2D", "data", "like?")
        .integer("height", 1)
        .integer("width", 1)
        .float32("scale_height")
        .optional()
        .float32("scale_width")
        .optional()
        .choice(
            "mode",
            "size",
            "like",
            "odd_scale",
            "to_even_down",
            "to_even_up",
            "to_odd_down",
            "to_odd_up")
        .flag("align_corners", true)
        .as(SpatialOperators::resize);
    family
        .define("BilinearSampler", "data", "grid")
        .ignoring("cudnn_off")
        .as(call -> Warping.sample(call.data(), call.input(1)));
    family
        .define("GridGenerator", "data")
        .choice("transform_type", "affine", "warp")
        .required()
        .ints("target_shape")
        .as(
            call ->
                call.likeData(
                    call.is("transform_type", "warp")
                        ? Warping.flowGrid(Casts.widen(call.data()))
                        : affineGrid(call, call.data())));
    family
        .define("SpatialTransformer", "data", "loc")
        .ints("target_shape")
        .choice("transform_type", "affine")
        .required()
        .choice("sampler_type", "bilinear")
        .required()
        .ignoring("cudnn_off")
        .as(call -> Warping.sample(call.data(), affineGrid(call, call.input(1))));
  }

  private static NDArray affineGrid(Invocation call, NDArray transforms) {
    List<Integer> size = call.ints("target_shape", 2);
    return Warping.affineGrid(Casts.widen(transforms), size.get(0), size.get(1));
  }

  /** Every input grows to the size that the first does. */
  private static NDArray repeatPixels(Invocation call) {
    var grown = new ArrayList<NDArray>();
    for (NDArray input : call.inputsOfOneDtype()) {
      requireRank("each input", input, 4);
      NDArray x = input;
      for (int axis = 2; axis < 4; axis++) {
        long size = call.shape().get(axis) * call.positive("scale");
        require(
            x.shape().get(axis) > 0 && size % x.shape().get(axis) == 0,
            "each input's height and width must divide the result's");
        x = Assembly.repeat(x, size / x.shape().get(axis), axis);
      }
      grown.add(x);
    }
    return call.is("multi_input_mode", "sum")
        ? call.likeData(Assembly.stack(grown, 0).sum(0))
        : Assembly.concat(grown, 1);
  }

  /** A deconvolution of each channel, whose weight is the second input. */
  private static NDArray upsampleByFilter(Invocation call) {
    int scale = call.positive("scale");
    IntFunction<List<Integer>> both = value -> List.of(value, value);
    var sliding =
        new Sliding(
            new Window(both.apply(2 * scale - scale % 2), both.apply(scale), both.apply(1)),
            both.apply(scale / 2));
    return Ops.applyAll(
            new Deconvolution(
                new Convolution(sliding, Math.toIntExact(call.shape().get(1))), both.apply(0)),
            call.inputs(2))
        .getFirst();
  }

  private static NDArray resize(Invocation call) {
    call.inputs(call.is("mode", "like") ? 2 : 1)
        .forEach(input -> requireRank("each input", input, 4));
    Resampling method =
        call.flag("align_corners") ? Resampling.LINEAR_BETWEEN_CORNERS : Resampling.LINEAR;
    return call.likeData(
        method.resize(call.data(), 2, newSize(call, 2, "height"), newSize(call, 3, "width")));
  }

  private static long newSize(Invocation call, int axis, String name) {
    long size = call.shape().get(axis);
    long odd = size % 2;
    LongUnaryOperator scaled =
        length -> (long) ((float) length * (float) call.number("scale_" + name));
    return switch (call.choice("mode")) {
      case "like" -> call.input(1).shape().get(axis);
      case "odd_scale" -> scaled.applyAsLong(size - odd) + odd;
      case "to_even_down" -> size - odd;
      case "to_even_up" -> size + odd;
      case "to_odd_down" -> size - 1 + odd;
      case "to_odd_up" -> size + 1 - odd;
      default -> call.has("scale_height") ? scaled.applyAsLong(size) : call.integer(name);
    };
  }
}
