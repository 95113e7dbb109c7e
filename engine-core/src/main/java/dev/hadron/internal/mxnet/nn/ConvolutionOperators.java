package dev.hadron.internal.mxnet.nn;

import static dev.hadron.internal.ops.Refusals.require;
import static dev.hadron.internal.ops.Refusals.requireShape;

import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.internal.ir.Op;
import dev.hadron.internal.ir.primitive.Window;
import dev.hadron.internal.mxnet.schema.Declaration;
import dev.hadron.internal.mxnet.schema.Family;
import dev.hadron.internal.mxnet.schema.Invocation;
import dev.hadron.internal.ops.Ops;
import dev.hadron.internal.ops.array.Views;
import dev.hadron.internal.ops.image.DeformableConvolution;
import dev.hadron.internal.ops.nn.Columns;
import dev.hadron.internal.ops.nn.Convolution;
import dev.hadron.internal.ops.nn.Correlation;
import dev.hadron.internal.ops.nn.Deconvolution;
import dev.hadron.internal.ops.nn.Sliding;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Convolution and its relatives. */
public final class ConvolutionOperators {
  private ConvolutionOperators() {}

  public static void declare(Family family) {
    filtering(family.define("Convolution", "data", "weight", "bias?"), false)
        .as(ConvolutionOperators::convolve);
    filtering(family.define("Deconvolution", "data", "weight", "bias?"), true)
        .ints("adj", "target_shape")
        .as(ConvolutionOperators::deconvolve);
    filtering(
            family.define("_contrib_DeformableConvolution", "data", "offset", "weight", "bias?"),
            false)
        .integer("num_deformable_group", 1)
        .as(call -> deform(call, 2));
    filtering(
            family.define(
                "_contrib_ModulatedDeformableConvolution",
                "data",
                "offset",
                "mask",
                "weight",
                "bias?"),
            false)
        .integer("num_deformable_group", 1)
        .ignoring("im2col_step")
        .as(call -> deform(call, 3));
    windowed(family.define("im2col", "data")).as(call -> Columns.of(call.data(), Windows.of(call)));
    windowed(family.define("col2im", "data"))
        .sizes("output_size")
        .required()
        .as(call -> Columns.addBack(call.data(), Windows.of(call), call.shape("output_size")));
    family
        .define("Correlation", "data1", "data2")
        .integer("kernel_size", 1)
        .integer("max_displacement", 1)
        .integer("stride1", 1)
        .integer("stride2", 1)
        .integer("pad_size", 0)
        .flag("is_multiply", true)
        .asAll(
            call ->
                Ops.applyAll(
                    new Correlation(
                        call.integer("kernel_size"),
                        call.integer("max_displacement"),
                        call.integer("stride1"),
                        call.integer("stride2"),
                        call.integer("pad_size"),
                        call.flag("is_multiply")),
                    call.inputsOfOneDtype()));
  }

  private static Declaration windowed(Declaration operator) {
    return operator.ints("kernel").required().ints("stride", "dilate", "pad");
  }

  private static Declaration filtering(Declaration operator, boolean noBias) {
    return Windows.withLayout(
            windowed(operator)
                .integer("num_filter")
                .integer("num_group", 1)
                .flag("no_bias", noBias))
        .ignoring("workspace", "cudnn_tune", "cudnn_off");
  }

  private static NDArray convolve(Invocation call) {
    return filter(call, new Convolution(Windows.of(call), call.integer("num_group")));
  }

  private static NDArray filter(Invocation call, Op op) {
    var inputs = new ArrayList<>(call.inputs(call.flag("no_bias") ? 2 : 3));
    inputs.set(0, Windows.channelsFirst(call, inputs.get(0)));
    inputs.set(1, Windows.channelsFirst(call, inputs.get(1)));
    return Windows.inLayout(call, withFilterCount(call, Ops.applyAll(op, inputs).getFirst()));
  }

  private static NDArray withFilterCount(Invocation call, NDArray result) {
    require(
        result.shape().get(1) == call.integer("num_filter"),
        "the weight has %d filters, which is not num_filter",
        result.shape().get(1));
    return result;
  }

  /** A target shape decides the padding and the adjustment. */
  private static NDArray deconvolve(Invocation call) {
    Sliding sliding = Windows.of(call);
    Window window = sliding.window();
    List<Integer> target = Windows.perAxis(call, "target_shape", 0);
    if (target.stream().allMatch(size -> size == 0)) {
      return filter(
          call,
          new Deconvolution(
              new Convolution(sliding, call.integer("num_group")),
              Windows.perAxis(call, "adj", 0)));
    }
    Shape data = Windows.channelsFirst(call, call.data()).shape();
    List<Integer> excess =
        IntStream.range(0, window.rank())
            .mapToObj(
                i ->
                    Math.toIntExact(
                        (data.get(2 + i) - 1) * window.stride().get(i)
                            + window.extent(i)
                            - target.get(i)))
            .toList();
    require(
        excess.stream().allMatch(each -> each >= 0),
        "target_shape is larger than the result without padding");
    var padded = new Sliding(window, excess.stream().map(each -> Math.ceilDiv(each, 2)).toList());
    return filter(
        call,
        new Deconvolution(
            new Convolution(padded, call.integer("num_group")),
            excess.stream().map(each -> each % 2).toList()));
  }

  private static NDArray deform(Invocation call, int weight) {
    List<NDArray> inputs = call.inputs(weight + (call.flag("no_bias") ? 1 : 2));
    require(!call.has("layout") || call.is("layout", "NCHW"), "the layout must be NCHW");
    var operands = new ArrayList<>(List.of(inputs.get(0), inputs.get(1), inputs.get(weight)));
    operands.addAll(inputs.subList(2, weight));
    var op =
        new DeformableConvolution(
            new Convolution(Windows.of(call), call.integer("num_group")),
            call.integer("num_deformable_group"));
    NDArray result = withFilterCount(call, Ops.applyAll(op, operands).getFirst());
    if (call.flag("no_bias")) {
      return result;
    }
    requireShape("the bias", inputs.getLast(), result.shape().get(1));
    return call.likeData(result.add(Views.onAxis(inputs.getLast(), 1, 4)));
  }
}
