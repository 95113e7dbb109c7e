package dev.hadron.internal.mxnet.array;

import static dev.hadron.internal.ops.Refusals.require;
import static dev.hadron.internal.ops.Refusals.requireRank;
import static dev.hadron.internal.ops.Refusals.requireRankAtLeast;
import static dev.hadron.internal.ops.Refusals.requireShape;

import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.internal.ir.Shapes;
import dev.hadron.internal.ir.primitive.Gather;
import dev.hadron.internal.mxnet.schema.Family;
import dev.hadron.internal.mxnet.schema.Invocation;
import dev.hadron.internal.ops.Handles;
import dev.hadron.internal.ops.Ops;
import dev.hadron.internal.ops.array.Assembly;
import dev.hadron.internal.ops.array.Split;
import dev.hadron.internal.ops.array.Views;
import dev.hadron.internal.ops.index.Masks;
import dev.hadron.internal.ops.index.Positions;
import dev.hadron.internal.ops.index.Rows;
import dev.hadron.internal.ops.index.Take;
import dev.hadron.internal.ops.pointwise.Elements;
import java.util.List;
import java.util.stream.IntStream;

/** Operators that take arrays of indices, which may have any dtype and are truncated. */
public final class IndexOperators {
  private IndexOperators() {}

  public static void declare(Family family) {
    family
        .define("take", "a", "indices")
        .integer("axis", 0)
        .choice("mode", "clip", "wrap", "raise")
        .as(
            call ->
                Take.along(
                    call.axis("axis"),
                    call.data(),
                    inRange(call, call.input(1), call.shape().get(call.axis("axis")))));
    family
        .define("Embedding", "data", "weight")
        .longInteger("input_dim")
        .longInteger("output_dim")
        .dtype(DType.FLOAT32)
        .ignoring("sparse_grad")
        .as(IndexOperators::embed);
    family
        .define("pick", "data", "index")
        .alias("choose_element_0index")
        .integer("axis", -1)
        .orNone()
        .flags("keepdims")
        .choice("mode", "clip", "wrap")
        .as(IndexOperators::pick);
    family
        .define("batch_take", "a", "indices")
        .as(
            call ->
                call.data()
                    .takeAlongAxis(
                        Positions.clipped(oneForEachRow(call, 1), call.shape().get(1)), 1)
                    .squeeze(1));
    family.define("fill_element_0index", "lhs", "mhs", "rhs").as(IndexOperators::fillOneInEachRow);
    family
        .define("gather_nd", "data", "indices")
        .as(
            call ->
                Take.along(
                    0,
                    Views.merge(call.data(), 0, indexedAxes(call, call.shape())),
                    rowPositions(call, call.shape())));
    family
        .define("scatter_nd", "data", "indices")
        .sizes("shape")
        .required()
        .as(IndexOperators::scatter);
    family
        .define("one_hot", "indices")
        .integer("depth")
        .float64("on_value", 1)
        .float64("off_value", 0)
        .dtype(DType.FLOAT32)
        .as(IndexOperators::oneHot);
    family.define("where", "condition", "x", "y").as(IndexOperators::where);
    family
        .define("_ravel_multi_index", "data")
        .alias("ravel_multi_index")
        .sizes("shape")
        .required()
        .as(IndexOperators::ravel);
    family
        .define("_unravel_index", "data")
        .alias("unravel_index")
        .sizes("shape")
        .required()
        .as(
            call ->
                call.likeData(
                    Assembly.stack(
                        Positions.unravel(Positions.truncated(call.data()), strides(call)), 0)));
    family
        .define("_contrib_index_copy", "old_tensor", "index_vector", "new_tensor")
        .as(IndexOperators::copyRows);
    family
        .define("_contrib_boolean_mask", "data", "index")
        .integer("axis", 0)
        .waitingForData()
        .as(IndexOperators::mask);
  }

  private static NDArray inRange(Invocation call, NDArray indices, long length) {
    return switch (call.choice("mode")) {
      case "clip" -> Positions.clipped(indices, length);
      case "wrap" -> Positions.wrapped(indices, length);
      default -> Positions.truncated(indices);
    };
  }

  private static NDArray embed(Invocation call) {
    requireShape(
        "the weight", call.input(1), call.longInteger("input_dim"), call.longInteger("output_dim"));
    return Take.along(
        0, call.input(1), Positions.clipped(call.data(), call.longInteger("input_dim")));
  }

  private static NDArray pick(Invocation call) {
    NDArray data = call.has("axis") ? call.data() : call.data().flatten();
    int axis = call.has("axis") ? call.axis("axis") : 0;
    Shape kept = Shapes.with(data.shape(), axis, 1);
    Shape dropped = Shapes.without(kept, List.of(axis));
    require(
        List.of(kept, dropped).contains(call.input(1).shape()),
        "the index must have shape %s or %s",
        dropped,
        kept);
    NDArray picked =
        Ops.apply(
            new Gather(axis),
            data,
            inRange(call, Views.reshape(call.input(1), kept), data.shape().get(axis)));
    return call.flag("keepdims") ? picked : picked.squeeze(axis);
  }

  private static NDArray oneForEachRow(Invocation call, int input) {
    requireRank("the data", call.data(), 2);
    requireShape("input " + input, call.input(input), call.shape().get(0));
    return call.input(input).expandDims(1);
  }

  private static NDArray fillOneInEachRow(Invocation call) {
    NDArray columns =
        Positions.checked(Positions.truncated(oneForEachRow(call, 2)), call.shape().get(1));
    return Elements.choose(
        columns.eq(NDArray.arange(call.shape().get(1))),
        call.likeData(oneForEachRow(call, 1)),
        call.data());
  }

  private static int indexedAxes(Invocation call, Shape shape) {
    long count = call.input(1).shape().get(0);
    require(
        count > 0 && count <= shape.rank(),
        "the indices must have from 1 to %d rows, one for each leading axis of %s",
        shape.rank(),
        shape);
    return (int) count;
  }

  private static NDArray rowPositions(Invocation call, Shape shape) {
    int count = indexedAxes(call, shape);
    NDArray indices = Positions.truncated(call.input(1));
    // A vector of indices names one row, and that keeps an axis.
    NDArray columns = indices.shape().rank() == 1 ? indices.expandDims(1) : indices;
    return Positions.ravel(
        IntStream.range(0, count)
            .mapToObj(axis -> Positions.checked(columns.get(axis), shape.get(axis)))
            .toList(),
        Shapes.part(shape, 0, count));
  }

  private static NDArray scatter(Invocation call) {
    Shape shape = call.shape("shape");
    int count = indexedAxes(call, shape);
    NDArray positions = rowPositions(call, shape);
    requireShape(
        "the data",
        call.data(),
        Shapes.join(positions.shape(), Shapes.part(shape, count, shape.rank())));
    return Views.reshape(
        Rows.replace(
            Views.merge(Assembly.constant(shape, 0, call.data().dtype()), 0, count),
            positions,
            call.data()),
        shape);
  }

  private static NDArray oneHot(Invocation call) {
    NDArray isHot =
        Positions.truncated(call.data()).expandDims(-1).eq(NDArray.arange(call.positive("depth")));
    return Elements.choose(
        isHot,
        Assembly.constant(Shapes.SCALAR, call.number("on_value"), call.dtype()),
        Assembly.constant(Shapes.SCALAR, call.number("off_value"), call.dtype()));
  }

  /** A vector as the condition chooses whole rows. */
  private static NDArray where(Invocation call) {
    NDArray x = call.input(1);
    require(
        Handles.type(x).equals(Handles.type(call.input(2))),
        "x and y must have one shape and dtype");
    boolean isWhole = call.shape().equals(x.shape());
    require(
        isWhole || call.shape().equals(Shape.of(x.shape().get(0))),
        "the condition must have the shape of x, or one element for each row of it");
    return Elements.choose(
        isWhole ? call.data() : Views.onAxis(call.data(), 0, x.shape().rank()), x, call.input(2));
  }

  private static NDArray ravel(Invocation call) {
    require(
        call.shape().get(0) == call.sizes("shape").size(),
        "the data must have a row for each size in shape");
    return call.likeData(
        Positions.ravel(Split.unstack(Positions.truncated(call.data()), 0), strides(call)));
  }

  /** The first size plays no part, and may be -1. */
  private static Shape strides(Invocation call) {
    List<Long> sizes = call.sizes("shape");
    require(!sizes.isEmpty(), "shape cannot be empty");
    return Shapes.join(Shape.of(1), Shapes.of(sizes.subList(1, sizes.size())));
  }

  private static NDArray copyRows(Invocation call) {
    requireRankAtLeast("the old tensor", call.data(), 1);
    requireRank("the index vector", call.input(1), 1);
    requireShape(
        "the new tensor",
        call.input(2),
        Shapes.with(call.shape(), 0, call.input(1).shape().size()));
    return Rows.replace(
        call.data(),
        Positions.checked(Positions.truncated(call.input(1)), call.shape().get(0)),
        call.likeData(call.input(2)));
  }

  private static NDArray mask(Invocation call) {
    int axis = call.axis("axis");
    requireShape("the mask", call.input(1), call.shape().get(axis));
    return Take.along(axis, call.data(), Masks.positions("_contrib_boolean_mask", call.input(1)));
  }
}
