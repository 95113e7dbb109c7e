package dev.hadron.internal.mxnet.array;

import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.internal.ir.Shapes;
import dev.hadron.internal.mxnet.schema.Declaration;
import dev.hadron.internal.mxnet.schema.Family;
import dev.hadron.internal.mxnet.schema.Invocation;
import dev.hadron.internal.ops.array.Assembly;
import dev.hadron.internal.ops.array.Diagonals;
import dev.hadron.internal.ops.array.Sequences;
import dev.hadron.internal.ops.array.Views;
import java.util.List;
import java.util.function.DoubleUnaryOperator;

/** Arrays from attributes alone, or from another's shape. */
public final class CreationOperators {
  private CreationOperators() {}

  public static void declare(Family family) {
    maker(family, "_zeros").sizes("shape").as(call -> filled(call, 0));
    maker(family, "_ones").sizes("shape").as(call -> filled(call, 1));
    maker(family, "_full")
        .sizes("shape")
        .float64("value")
        .as(call -> filled(call, call.number("value")));
    maker(family, "_arange")
        .float64("start")
        .float64("stop")
        .optional()
        .float64("step", 1)
        .integer("repeat", 1)
        .ignoring("infer_range")
        .as(CreationOperators::arange);
    maker(family, "_linspace")
        .float64("start")
        .float64("stop")
        .integer("num")
        .flag("endpoint", true)
        .ignoring("step", "repeat", "infer_range")
        .as(
            call ->
                Sequences.spanning(
                    call.number("start"),
                    call.number("stop"),
                    call.integer("num"),
                    call.flag("endpoint"),
                    call.dtype()));
    maker(family, "_eye")
        .longInteger("N")
        .longInteger("M", 0)
        .longInteger("k", 0)
        .as(
            call ->
                Diagonals.eye(
                    call.longInteger("N"),
                    call.longInteger(call.longInteger("M") == 0 ? "N" : "M"),
                    call.longInteger("k"),
                    call.dtype()));
    family
        .define("zeros_like", "data")
        .as(call -> Assembly.constant(call.shape(), 0, call.data().dtype()));
    family
        .define("ones_like", "data")
        .as(call -> Assembly.constant(call.shape(), 1, call.data().dtype()));
    family.define("shape_array", "data").as(call -> NDArray.of(call.shape().toArray()));
    family.define("size_array", "data").as(call -> NDArray.of(new long[] {call.shape().size()}));
    family
        .define("_contrib_arange_like", "data")
        .float64("start", 0)
        .float64("step", 1)
        .integer("repeat", 1)
        .integer("axis")
        .optional()
        .ignoring("ctx")
        .as(CreationOperators::arangeLike);
    family.define("_contrib_index_array", "data").ints("axes").as(CreationOperators::indexArray);
  }

  private static Declaration maker(Family family, String name) {
    return family.define(name).dtype(DType.FLOAT32).device();
  }

  private static NDArray filled(Invocation call, double value) {
    return Assembly.constant(call.shape("shape"), value, call.dtype());
  }

  private static NDArray arange(Invocation call) {
    double start = call.has("stop") ? call.number("start") : 0;
    long count =
        Sequences.count(
            start, call.number(call.has("stop") ? "stop" : "start"), call.number("step"));
    return steps(call, start, count, call.dtype());
  }

  private static NDArray arangeLike(Invocation call) {
    Shape shape = call.has("axis") ? Shape.of(call.shape().get(call.axis("axis"))) : call.shape();
    NDArray numbers =
        steps(
            call,
            call.number("start"),
            Math.ceilDiv(shape.size(), call.positive("repeat")),
            call.data().dtype());
    return Views.reshape(numbers.slice(0, 0, shape.size()), shape);
  }

  /** For an integer dtype, the start and the step are each truncated. */
  private static NDArray steps(Invocation call, double start, long count, DType dtype) {
    DoubleUnaryOperator inDtype = number -> dtype.isFloating() ? number : (double) (long) number;
    return Assembly.repeat(
        Sequences.of(
            inDtype.applyAsDouble(start), inDtype.applyAsDouble(call.number("step")), count, dtype),
        call.positive("repeat"),
        0);
  }

  private static NDArray indexArray(Invocation call) {
    Shape shape = call.shape();
    List<Integer> axes =
        call.ints("axes").isEmpty() ? Shapes.range(0, shape.rank()) : call.ints("axes");
    return Assembly.stack(
        axes.stream()
            .map(axis -> Shapes.axis("axes", shape, axis))
            .map(
                axis ->
                    Views.broadcast(
                        Views.onAxis(NDArray.arange(shape.get(axis)), axis, shape.rank()), shape))
            .toList(),
        -1);
  }
}
