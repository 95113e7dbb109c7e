package dev.hadron.internal.mxnet.array;

import static dev.hadron.internal.ops.Refusals.require;
import static dev.hadron.internal.ops.Refusals.requireRank;
import static dev.hadron.internal.ops.Refusals.requireShape;

import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.internal.ir.Shapes;
import dev.hadron.internal.ir.primitive.Overlay;
import dev.hadron.internal.ir.primitive.Slice;
import dev.hadron.internal.mxnet.schema.Declaration;
import dev.hadron.internal.mxnet.schema.Family;
import dev.hadron.internal.mxnet.schema.Invocation;
import dev.hadron.internal.ops.Ops;
import dev.hadron.internal.ops.array.Assembly;
import dev.hadron.internal.ops.array.Diagonals;
import dev.hadron.internal.ops.array.Split;
import dev.hadron.internal.ops.array.Views;
import dev.hadron.internal.ops.index.Subscript;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Operators that take parts of arrays, or join them. */
public final class SliceOperators {
  private SliceOperators() {}

  public static void declare(Family family) {
    ranged(family.define("slice", "data").alias("crop"))
        .as(call -> Ops.apply(slice(call), call.data()));
    ranged(family.define("_slice_assign", "lhs", "rhs").alias("_crop_assign"))
        .as(call -> assign(call, call.inputsOfOneDtype().get(1)));
    ranged(family.define("_slice_assign_scalar", "data").alias("_crop_assign_scalar"))
        .float64("scalar", 0)
        .as(
            call ->
                assign(
                    call,
                    Assembly.constant(
                        Ops.apply(slice(call), call.data()).shape(),
                        call.number("scalar"),
                        call.data().dtype())));
    family
        .define("slice_axis", "data")
        .integer("axis")
        .longInteger("begin")
        .longInteger("end")
        .orNone()
        .as(SliceOperators::sliceAxis);
    family.define("slice_like", "data", "shape_like").ints("axes").as(SliceOperators::sliceLike);
    family
        .define("Crop", "data", "crop_like?")
        .ints("offset", "h_w")
        .flags("center_crop")
        .ignoring("num_args")
        .as(SliceOperators::crop);
    family
        .define("diag", "data")
        .integer("k", 0)
        .integer("axis1", 0)
        .integer("axis2", 1)
        .as(SliceOperators::diagonal);
    family
        .define("Concat", "data...")
        .alias("concat", "_rnn_param_concat")
        .integer("dim", 1)
        .as(call -> Assembly.concat(call.inputsOfOneDtype(), call.axis("dim")));
    family
        .define("stack", "data...")
        .integer("axis", 0)
        .as(call -> Assembly.stack(call.inputsOfOneDtype(), call.integer("axis")));
    family
        .define("SliceChannel", "data")
        .alias("split")
        .integer("num_outputs")
        .integer("axis", 1)
        .flags("squeeze_axis")
        .asAll(
            call ->
                squeezed(
                    call,
                    Split.evenly(call.data(), call.axis("axis"), call.integer("num_outputs"))));
    family
        .define("_split_v2", "data")
        .sizes("indices")
        .integer("axis", 1)
        .flags("squeeze_axis")
        .integer("sections", 0)
        .asAll(SliceOperators::splitAt);
  }

  private static Declaration ranged(Declaration operator) {
    return operator.bounds("begin").required().bounds("end").required().bounds("step");
  }

  private static Slice slice(Invocation call) {
    Shape shape = call.shape();
    int count = call.length("begin");
    require(
        count <= shape.rank()
            && call.length("end") == count
            && (call.length("step") == count || call.length("step") == 0),
        "begin, end and any step must have one length, of at most the data's rank");
    return new Slice(
        IntStream.range(0, shape.rank())
            .mapToObj(
                axis ->
                    new Subscript.Range(
                            call.bound("begin", axis),
                            call.bound("end", axis),
                            Objects.requireNonNullElse(call.bound("step", axis), 1L))
                        .on(shape.get(axis)))
            .toList());
  }

  private static NDArray assign(Invocation call, NDArray value) {
    Slice slice = slice(call);
    requireShape("the value", value, Ops.apply(slice, call.data()).shape());
    return Ops.apply(new Overlay(slice), call.data(), value);
  }

  private static NDArray sliceAxis(Invocation call) {
    int axis = call.axis("axis");
    long size = call.shape().get(axis);
    long begin = call.longInteger("begin");
    long end = call.has("end") ? call.longInteger("end") : size;
    long from = begin < 0 ? begin + size : begin;
    return window(call.data(), axis, from, (end < 0 ? end + size : end) - from);
  }

  private static NDArray sliceLike(Invocation call) {
    Shape other = call.input(1).shape();
    require(
        !call.ints("axes").isEmpty() || other.rank() == call.shape().rank(),
        "without axes, the inputs must have one rank");
    NDArray part = call.data();
    for (int axis :
        call.ints("axes").isEmpty() ? Shapes.range(0, other.rank()) : call.axes("axes")) {
      part = window(part, axis, 0, other.get(axis));
    }
    return part;
  }

  private static NDArray crop(Invocation call) {
    requireRank("the data", call.data(), 4);
    NDArray part = call.data();
    for (int i = 0; i < 2; i++) {
      long length =
          call.inputs().size() == 2 ? call.input(1).shape().get(2 + i) : call.ints("h_w", 2).get(i);
      long offset = call.ints("offset").isEmpty() ? 0 : call.ints("offset", 2).get(i);
      part =
          window(
              part,
              2 + i,
              call.flag("center_crop") ? (call.shape().get(2 + i) - length) / 2 : offset,
              length);
    }
    return part;
  }

  private static NDArray window(NDArray x, int axis, long start, long length) {
    require(
        start >= 0 && length >= 0 && length <= x.shape().get(axis) - start,
        "%d elements from position %d do not lie in axis %d of %s",
        length,
        start,
        axis,
        x.shape());
    return x.slice(axis, start, start + length);
  }

  private static NDArray diagonal(Invocation call) {
    if (call.shape().rank() == 1) {
      return Diagonals.embed(call.data(), call.integer("k"));
    }
    List<Integer> pair =
        Shapes.axes("diag", call.shape(), call.integer("axis1"), call.integer("axis2"));
    return Diagonals.extract(
        Views.permute(
            call.data(),
            Stream.concat(Shapes.otherAxes(call.shape().rank(), pair).stream(), pair.stream())
                .toList()),
        call.integer("k"));
  }

  /**
   * The indices are where the parts start. Of sections that cannot be equal, the first are longer.
   */
  private static List<NDArray> splitAt(Invocation call) {
    int axis = call.axis("axis");
    long size = call.shape().get(axis);
    long sections = call.integer("sections");
    require(
        sections <= size && (sections > 0 || !call.sizes("indices").isEmpty()),
        "needs indices, or a number of sections from 1 to %d",
        size);
    var starts =
        new ArrayList<>(
            sections > 0
                ? LongStream.range(0, sections)
                    .map(i -> i * (size / sections) + Math.min(i, size % sections))
                    .boxed()
                    .toList()
                : call.sizes("indices"));
    starts.add(size);
    List<Long> lengths =
        IntStream.range(1, starts.size()).mapToObj(i -> starts.get(i) - starts.get(i - 1)).toList();
    return squeezed(
        call, Split.into(call.data().slice(axis, starts.getFirst(), size), axis, lengths));
  }

  private static List<NDArray> squeezed(Invocation call, List<NDArray> parts) {
    return call.flag("squeeze_axis")
        ? parts.stream().map(part -> part.squeeze(call.axis("axis"))).toList()
        : parts;
  }
}
