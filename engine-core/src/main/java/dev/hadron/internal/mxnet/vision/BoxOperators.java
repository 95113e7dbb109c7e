package dev.hadron.internal.mxnet.vision;

import static dev.hadron.internal.ops.Refusals.require;
import static dev.hadron.internal.ops.Refusals.requireRank;
import static dev.hadron.internal.ops.Refusals.requireRankAtLeast;
import static dev.hadron.internal.ops.Refusals.requireShape;

import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.internal.ir.Shapes;
import dev.hadron.internal.mxnet.schema.Family;
import dev.hadron.internal.mxnet.schema.Invocation;
import dev.hadron.internal.ops.Ops;
import dev.hadron.internal.ops.array.Assembly;
import dev.hadron.internal.ops.array.Casts;
import dev.hadron.internal.ops.array.Ordering;
import dev.hadron.internal.ops.array.Views;
import dev.hadron.internal.ops.detection.Boxes;
import dev.hadron.internal.ops.detection.GreedyMatching;
import dev.hadron.internal.ops.detection.Suppression;
import dev.hadron.internal.ops.index.Positions;
import dev.hadron.internal.ops.index.Rows;
import dev.hadron.internal.ops.pointwise.Elements;
import dev.hadron.internal.ops.pointwise.Surrogate;
import java.util.List;
import java.util.stream.IntStream;

/** GluonCV's operators on boxes. */
public final class BoxOperators {
  private BoxOperators() {}

  public static void declare(Family family) {
    family
        .define("_contrib_box_iou", "lhs", "rhs")
        .choice("format", "corner", "center")
        .as(
            call ->
                call.likeData(
                    boxes(call, "format", call.input(0))
                        .overlapOfAllPairs(boxes(call, "format", call.input(1)))));
    family
        .define("_contrib_box_nms", "data")
        .alias("_contrib_box_non_maximum_suppression")
        .float32("overlap_thresh", 0.5)
        .float32("valid_thresh", 0)
        .integer("topk", -1)
        .integer("coord_start", 2)
        .integer("score_index", 1)
        .integer("id_index", -1)
        .integer("background_id", -1)
        .flags("force_suppress")
        .choice("in_format", "corner", "center")
        .choice("out_format", "corner", "center")
        .as(BoxOperators::suppress);
    family
        .define("_contrib_box_encode", "samples", "matches", "anchors", "refs", "means", "stds")
        .asAll(BoxOperators::encode);
    family
        .define("_contrib_box_decode", "data", "anchors")
        .float32("std0", 1)
        .float32("std1", 1)
        .float32("std2", 1)
        .float32("std3", 1)
        .float32("clip", -1)
        .choice("format", "center", "corner")
        .as(BoxOperators::decode);
    family
        .define("_contrib_bipartite_matching", "data")
        .flags("is_ascend")
        .float32("threshold")
        .integer("topk", -1)
        .asAll(BoxOperators::match);
  }

  private static Boxes boxes(Invocation call, String format, NDArray array) {
    return call.is(format, "corner") ? Boxes.ofCorners(array) : Boxes.ofCentres(array);
  }

  /** The survivors move up, best first, and the other rows become -1. */
  private static NDArray suppress(Invocation call) {
    requireRankAtLeast("the data", call.data(), 2);
    int start = call.integer("coord_start");
    int idColumn = call.integer("id_index");
    long width = call.shape().get(-1);
    require(
        start >= 0
            && start <= width - 4
            && call.integer("score_index") >= 0
            && Math.max(idColumn, call.integer("score_index")) < width,
        "the box, the score and any class must lie in a row of %d",
        width);
    require(
        idColumn != call.integer("score_index")
            && IntStream.of(idColumn, call.integer("score_index"))
                .noneMatch(column -> column >= start && column < start + 4),
        "the box, the score and the class must have columns of their own");
    if (call.integer("topk") == 0) {
      return call.data();
    }
    NDArray unsorted = Views.merge(call.data(), 0, call.shape().rank() - 2);
    NDArray scores = column(unsorted, call.integer("score_index"));
    NDArray isValid = scores.gt(call.number("valid_thresh"));
    isValid =
        idColumn >= 0
            ? isValid.and(column(unsorted, idColumn).ne(call.integer("background_id")))
            : isValid;
    NDArray order =
        Ordering.positions(Elements.keep(scores, isValid, Double.NEGATIVE_INFINITY), 1, false);
    NDArray rows = Rows.ofEachBatch(unsorted, order);

    NDArray isCandidate =
        isValid
            .takeAlongAxis(order, 1)
            .and(
                NDArray.arange(order.shape().get(1))
                    .lt(call.integer("topk") < 0 ? Long.MAX_VALUE : call.integer("topk")));
    NDArray classes =
        idColumn < 0 || call.flag("force_suppress")
            ? NDArray.scalar(0)
            : Positions.truncated(column(rows, idColumn));
    Boxes boxes = boxes(call, "in_format", rows.slice(2, start, start + 4));
    NDArray survives =
        new Suppression((float) call.number("overlap_thresh"))
            .survivors(boxes.corners(), classes, isCandidate);
    if (!call.is("out_format", call.choice("in_format"))) {
      // The gradient passes as if nothing had been converted.
      NDArray converted =
          Surrogate.Rule.SCALE.of(
              call.likeData(call.is("out_format", "corner") ? boxes.corners() : boxes.centres()),
              rows.slice(2, start, start + 4),
              NDArray.scalar(1));
      rows =
          Assembly.concat(
              List.of(rows.slice(2, 0, start), converted, rows.slice(2, start + 4, width)), 2);
    }
    return Views.reshape(
        Rows.ofEachBatch(
            Elements.keep(rows, survives.expandDims(2), -1), Ordering.trueFirst(survives, 1)),
        call.shape());
  }

  static NDArray column(NDArray rows, int position) {
    return rows.slice(-1, position, position + 1).squeeze(-1);
  }

  /** Gives each anchor's offsets to its matched box, and a mask of the positive samples. */
  private static List<NDArray> encode(Invocation call) {
    requireRank("the samples", call.data(), 2);
    requireShape("the matches", call.input(1), call.shape());
    requireShape("the anchors", call.input(2), Shapes.join(call.shape(), Shape.of(4)));
    requireRank("the refs", call.input(3), 3);
    requireShape("the means", call.input(4), 4);
    requireShape("the stds", call.input(5), 4);
    NDArray isPositive = call.data().gt(0.5);
    NDArray matched =
        Rows.ofEachBatch(
            call.input(3), Elements.keep(Positions.truncated(call.input(1)), isPositive, 0));
    NDArray offsets =
        Boxes.ofCorners(call.input(2))
            .offsetsTo(Boxes.ofCorners(matched))
            .sub(call.input(4))
            .div(call.input(5));
    NDArray mask = Views.broadcast(isPositive.expandDims(2), offsets.shape());
    return List.of(call.likeData(Elements.keep(offsets, mask, 0)).detach(), call.likeData(mask));
  }

  private static NDArray decode(Invocation call) {
    requireRank("the data", call.data(), 3);
    requireShape("the anchors", call.input(1), 1, call.shape().get(1), call.shape().get(2));
    Boxes anchors = boxes(call, "format", call.input(1));
    NDArray offsets =
        scaled(call.data(), IntStream.range(0, 4).mapToObj(i -> call.number("std" + i)).toList());
    return call.likeData(
        anchors
            .movedBy(
                offsets, call.number("clip") > 0 ? call.number("clip") : Double.POSITIVE_INFINITY)
            .corners());
  }

  /** Multiplies each of a box's four offsets by its own factor. */
  static NDArray scaled(NDArray offsets, List<Double> factors) {
    NDArray wide = Casts.widen(offsets);
    return wide.mul(
        NDArray.of(factors.stream().mapToDouble(Double::doubleValue).toArray())
            .asType(wide.dtype()));
  }

  /** MXNet stops only after one pair more than {@code topk}. */
  private static List<NDArray> match(Invocation call) {
    requireRankAtLeast("the data", call.data(), 2);
    int leading = call.shape().rank() - 2;
    int sign = call.flag("is_ascend") ? -1 : 1;
    var matching =
        new GreedyMatching(
            sign * call.number("threshold"),
            call.integer("topk") > 0 ? call.integer("topk") + 1L : Long.MAX_VALUE);
    return Ops.applyAll(
            matching, List.of(Casts.widen(Views.merge(call.data(), 0, leading)).mul(sign)))
        .stream()
        .map(
            partners ->
                call.likeData(
                    Views.replaceAxes(
                        partners, 0, 1, Shapes.part(call.shape(), 0, leading).toArray())))
        .toList();
  }
}
