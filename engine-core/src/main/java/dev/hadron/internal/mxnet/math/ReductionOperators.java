package dev.hadron.internal.mxnet.math;

import static dev.hadron.internal.ops.Refusals.require;
import static dev.hadron.internal.ops.Refusals.requireRank;

import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.internal.ir.Shapes;
import dev.hadron.internal.mxnet.schema.Declaration;
import dev.hadron.internal.mxnet.schema.Family;
import dev.hadron.internal.mxnet.schema.Invocation;
import dev.hadron.internal.ops.Ops;
import dev.hadron.internal.ops.array.Casts;
import dev.hadron.internal.ops.array.Reduction;
import dev.hadron.internal.ops.array.Sequences;
import dev.hadron.internal.ops.array.Views;
import dev.hadron.internal.ops.index.Rows;
import dev.hadron.internal.ops.index.SearchSorted;
import dev.hadron.internal.ops.pointwise.Elements;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Reductions and scans. Results keep the data's dtype, even where they are positions. */
public final class ReductionOperators {
  private ReductionOperators() {}

  public static void declare(Family family) {
    reduction(family.define("sum", "data").alias("sum_axis"), Reduction.Kind.SUM, x -> x);
    reduction(
        family.define("mean", "data"),
        Reduction.Kind.MEAN,
        x -> x.dtype().isFloating() ? x : x.asType(DType.FLOAT64));
    reduction(family.define("prod", "data"), Reduction.Kind.PROD, x -> x);
    reduction(
        family.define("nansum", "data"),
        Reduction.Kind.SUM,
        x -> Elements.keep(x, x.isNaN().not(), 0));
    reduction(
        family.define("nanprod", "data"),
        Reduction.Kind.PROD,
        x -> Elements.keep(x, x.isNaN().not(), 1));
    reduction(family.define("max", "data").alias("max_axis"), Reduction.Kind.MAX, x -> x);
    reduction(family.define("min", "data").alias("min_axis"), Reduction.Kind.MIN, x -> x);
    family
        .define("norm", "data")
        .integer("ord", 2)
        .ints("axis")
        .dtype("out_dtype", DType.FLOAT32)
        .optional()
        .flags("keepdims")
        .as(ReductionOperators::norm);
    family
        .define("moments", "data")
        .ints("axes")
        .flags("keepdims")
        .asAll(
            call ->
                Stream.of(Reduction.Kind.MEAN, Reduction.Kind.VAR)
                    .map(
                        kind ->
                            call.likeData(reduce(call, kind, call.data(), axesOrAll(call, "axes"))))
                    .toList());
    family
        .define("argmax", "data")
        .integer("axis")
        .optional()
        .flags("keepdims")
        .as(call -> position(call, Reduction.Kind.ARGMAX));
    family
        .define("argmin", "data")
        .integer("axis")
        .optional()
        .flags("keepdims")
        .as(call -> position(call, Reduction.Kind.ARGMIN));
    family.define("argmax_channel", "data").as(call -> call.likeData(call.data().argmax(1)));
    family
        .define("cumsum", "a")
        .integer("axis")
        .optional()
        .dtype(DType.FLOAT32)
        .optional()
        .as(ReductionOperators::cumsum);
    family
        .define("_histogram", "data", "bins?")
        .integer("bin_cnt")
        .optional()
        .doubles("range")
        .optional()
        .asAll(ReductionOperators::histogram);
  }

  private static void reduction(
      Declaration operator, Reduction.Kind kind, UnaryOperator<NDArray> prepare) {
    operator
        .ints("axis")
        .flags("keepdims", "exclude")
        .as(
            call -> {
              List<Integer> named = axesOrAll(call, "axis");
              List<Integer> axes =
                  call.flag("exclude") && !call.ints("axis").isEmpty()
                      ? Shapes.otherAxes(call.shape().rank(), named)
                      : named;
              return call.likeData(reduce(call, kind, prepare.apply(call.data()), axes));
            });
  }

  private static List<Integer> axesOrAll(Invocation call, String name) {
    return call.ints(name).isEmpty() ? Shapes.range(0, call.shape().rank()) : call.axes(name);
  }

  private static NDArray reduce(
      Invocation call, Reduction.Kind kind, NDArray x, List<Integer> axes) {
    return Ops.apply(new Reduction(kind, axes, call.flag("keepdims")), x);
  }

  private static NDArray norm(Invocation call) {
    int order = call.integer("ord");
    require(order == 1 || order == 2, "ord must be 1 or 2, but it is %d", order);
    DType dtype = call.dtype("out_dtype", call.data().dtype());
    NDArray x = dtype == DType.FLOAT64 ? call.data().asType(dtype) : Casts.widen(call.data());
    List<Integer> axes = axesOrAll(call, "axis");
    return Casts.ifNeeded(
        order == 1
            ? reduce(call, Reduction.Kind.SUM, x.abs(), axes)
            : reduce(call, Reduction.Kind.NORM, x, axes),
        dtype);
  }

  private static NDArray position(Invocation call, Reduction.Kind kind) {
    if (call.has("axis")) {
      return call.likeData(reduce(call, kind, call.data(), List.of(call.axis("axis"))));
    }
    return call.likeData(
        Views.withRank(
            kind.of(call.data().flatten(), false, 0),
            call.flag("keepdims") ? call.shape().rank() : 1));
  }

  private static NDArray cumsum(Invocation call) {
    DType dtype = call.dtype("dtype", call.data().dtype());
    NDArray x = Casts.ifNeeded(call.data(), dtype);
    return Casts.ifNeeded(
        call.has("axis") ? x.cumsum(call.axis("axis")) : x.flatten().cumsum(0), dtype);
  }

  /** Gives the counts and the edges. Only the last bin includes its upper edge. */
  private static List<NDArray> histogram(Invocation call) {
    NDArray edges =
        call.has("bin_cnt") ? evenEdges(call) : call.inputs(2).get(1).asType(DType.FLOAT64);
    requireRank("the bins", edges, 1);
    long bins = edges.shape().size() - 1;
    require(bins > 0, "needs at least two edges");
    NDArray values = call.data().flatten().asType(DType.FLOAT64);
    NDArray places =
        Ops.apply(new SearchSorted(), edges.expandDims(0), values.expandDims(0))
            .squeeze(0)
            .sub(values.eq(edges.get(bins)));
    return List.of(
        Rows.count(places.maximum(0), bins + 2).slice(0, 1, bins + 1), call.likeData(edges));
  }

  private static NDArray evenEdges(Invocation call) {
    List<Double> range = call.numbers("range", 2);
    require(
        range.get(0) <= range.get(1), "range must have its lower end first, but it is %s", range);
    double margin = range.get(0) < range.get(1) ? 0 : 0.5;
    return Sequences.spanning(
        range.get(0) - margin,
        range.get(1) + margin,
        call.positive("bin_cnt") + 1L,
        true,
        DType.FLOAT64);
  }
}
