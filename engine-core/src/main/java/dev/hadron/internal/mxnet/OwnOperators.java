package dev.hadron.internal.mxnet;

import static dev.hadron.internal.ops.Refusals.require;

import dev.hadron.DType;
import dev.hadron.Shape;
import dev.hadron.internal.dispatch.Dispatcher;
import dev.hadron.internal.ir.TensorType;
import dev.hadron.internal.ir.primitive.Fold;
import dev.hadron.internal.ir.primitive.Reduce;
import dev.hadron.internal.ir.primitive.Scatter;
import dev.hadron.internal.ir.primitive.Unfold;
import dev.hadron.internal.ir.primitive.Uniform;
import dev.hadron.internal.ir.primitive.Window;
import dev.hadron.internal.mxnet.schema.Declaration;
import dev.hadron.internal.mxnet.schema.Family;
import dev.hadron.internal.mxnet.schema.Invocation;
import dev.hadron.internal.ops.Ops;
import dev.hadron.internal.ops.detection.Suppression;
import dev.hadron.internal.ops.linalg.Lq;
import dev.hadron.internal.ops.linalg.Solve;
import dev.hadron.internal.ops.linalg.TriangularSolve;
import java.util.List;

/** Operators that MXNet lacks, under the names that graphs saved for Hadron alone give them. */
public final class OwnOperators {
  public static final String PREFIX = "_hadron_";

  private OwnOperators() {}

  static void declare(Family family) {
    family
        .define(PREFIX + "solve", "a", "b")
        .as(call -> Solve.broadcasting(new Solve(true), call.input(0), call.input(1)));
    family
        .define(PREFIX + "solve_triangular", "a", "b")
        .flags("lower")
        .as(
            call ->
                Solve.broadcasting(
                    new TriangularSolve(call.flag("lower")), call.input(0), call.input(1)));
    family.define(PREFIX + "qr", "a").asAll(call -> Lq.qr(call.data()));
    family
        .define(PREFIX + "nms", "boxes", "scores", "classes")
        .float32("max_iou")
        .as(
            call ->
                new Suppression((float) call.number("max_iou"))
                    .survivorsByScore(call.input(0), call.input(1), call.input(2))
                    .asType(DType.FLOAT32));
    sliding(family.define(PREFIX + "unfold", "data"))
        .as(call -> Ops.apply(unfold(call, call.shape()), call.data()));
    sliding(family.define(PREFIX + "fold", "windows", "like"))
        .as(
            call ->
                Ops.apply(
                    new Fold(unfold(call, call.input(1).shape()), call.input(1).shape()),
                    call.data()));
    family
        .define(PREFIX + "scatter", "values", "indices")
        .choice("kind", "SUM", "MAX", "MIN")
        .integer("axis")
        .longInteger("length")
        .as(
            call ->
                Ops.apply(
                    new Scatter(
                        Reduce.Kind.valueOf(call.choice("kind")),
                        call.axis("axis"),
                        call.longInteger("length")),
                    call.data(),
                    call.input(1)));
    family
        .define(PREFIX + "random_bits", "like")
        .as(
            call ->
                Ops.call(
                        new Uniform(new TensorType(DType.INT64, call.shape())),
                        List.of(),
                        List.of(Dispatcher.randomKey()),
                        null)
                    .getFirst());
  }

  private static Declaration sliding(Declaration operator) {
    return operator.ints("kernel", "stride", "dilate").integer("first_axis");
  }

  private static Unfold unfold(Invocation call, Shape data) {
    var window = new Window(call.ints("kernel"), call.ints("stride"), call.ints("dilate"));
    int first = call.integer("first_axis");
    require(
        first >= 0 && first <= data.rank() - window.rank(),
        "the window's axes must be among those of %s",
        data);
    return new Unfold(window, first);
  }
}
