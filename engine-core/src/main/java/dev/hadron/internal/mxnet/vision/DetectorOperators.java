package dev.hadron.internal.mxnet.vision;

import static dev.hadron.internal.ops.Refusals.require;
import static dev.hadron.internal.ops.Refusals.requireRank;
import static dev.hadron.internal.ops.Refusals.requireShape;

import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.internal.mxnet.schema.Family;
import dev.hadron.internal.mxnet.schema.Invocation;
import dev.hadron.internal.ops.Ops;
import dev.hadron.internal.ops.array.Assembly;
import dev.hadron.internal.ops.array.Casts;
import dev.hadron.internal.ops.array.Ordering;
import dev.hadron.internal.ops.array.Sequences;
import dev.hadron.internal.ops.array.Views;
import dev.hadron.internal.ops.detection.AnchorTargets;
import dev.hadron.internal.ops.detection.Anchors;
import dev.hadron.internal.ops.detection.Binning;
import dev.hadron.internal.ops.detection.Boxes;
import dev.hadron.internal.ops.detection.Proposals;
import dev.hadron.internal.ops.detection.RegionGrid;
import dev.hadron.internal.ops.detection.Suppression;
import dev.hadron.internal.ops.index.Rows;
import dev.hadron.internal.ops.pointwise.Elements;
import java.util.List;
import java.util.stream.Stream;

/** The layers of SSD and of the R-CNN detectors. */
public final class DetectorOperators {
  private static final String VARIANCES = "(0.1, 0.1, 0.2, 0.2)";

  private DetectorOperators() {}

  public static void declare(Family family) {
    family
        .define("_contrib_MultiBoxPrior", "data")
        .floats("sizes", "(1,)")
        .floats("ratios", "(1,)")
        .flags("clip")
        .floats("steps", "(-1, -1)")
        .floats("offsets", "(0.5, 0.5)")
        .as(DetectorOperators::priors);
    family
        .define("_contrib_MultiBoxTarget", "anchor", "label", "cls_pred")
        .float32("overlap_threshold", 0.5)
        .float32("ignore_label", -1)
        .float32("negative_mining_ratio", -1)
        .float32("negative_mining_thresh", 0.5)
        .floats("variances", VARIANCES)
        .ignoring("minimum_negative_samples")
        .asAll(DetectorOperators::targets);
    family
        .define("_contrib_MultiBoxDetection", "cls_prob", "loc_pred", "anchor")
        .flag("clip", true)
        .float32("threshold", 0.01)
        .float32("nms_threshold", 0.5)
        .flags("force_suppress")
        .floats("variances", VARIANCES)
        .integer("nms_topk", -1)
        .ignoring("background_id")
        .as(DetectorOperators::detections);
    family
        .define("_contrib_MultiProposal", "cls_prob", "bbox_pred", "im_info")
        .alias("_contrib_Proposal")
        .integer("rpn_pre_nms_top_n", 6000)
        .integer("rpn_post_nms_top_n", 300)
        .float32("threshold", 0.7)
        .integer("rpn_min_size", 16)
        .floats("scales", "(4, 8, 16, 32)")
        .floats("ratios", "(0.5, 1, 2)")
        .integer("feature_stride", 16)
        .flags("output_score", "iou_loss")
        .asAll(DetectorOperators::proposals);
    family
        .define("ROIPooling", "data", "rois")
        .ints("pooled_size")
        .required()
        .float32("spatial_scale")
        .as(
            call ->
                grid(call, new Binning.Snapped(call.number("spatial_scale")))
                    .max(call.data(), call.input(1)));
    family
        .define("_contrib_ROIAlign", "data", "rois")
        .ints("pooled_size")
        .required()
        .float32("spatial_scale")
        .integer("sample_ratio", -1)
        .flags("position_sensitive", "aligned")
        .as(
            call ->
                grid(
                        call,
                        new Binning.Interpolated(
                            call.number("spatial_scale"),
                            call.integer("sample_ratio"),
                            call.flag("aligned")))
                    .mean(call.data(), call.input(1)));
    family
        .define("_contrib_PSROIPooling", "data", "rois")
        .float32("spatial_scale")
        .integer("output_dim")
        .integer("pooled_size")
        .integer("group_size", 0)
        .as(DetectorOperators::positionSensitive);
  }

  /** Each size has the first ratio, and each other ratio the first size. */
  private static NDArray priors(Invocation call) {
    requireRank("the data", call.data(), 4);
    List<Double> sizes = call.numbers("sizes");
    List<Double> ratios = call.numbers("ratios");
    require(!sizes.isEmpty() && !ratios.isEmpty(), "needs at least one size and one ratio");
    double aspect = (double) call.shape().get(2) / (double) call.shape().get(3);
    double[] widths = new double[sizes.size() + ratios.size() - 1];
    double[] heights = new double[widths.length];
    for (int i = 0; i < widths.length; i++) {
      double size = sizes.get(i < sizes.size() ? i : 0);
      double stretch = Math.sqrt(ratios.get(Math.max(0, i - sizes.size() + 1)));
      widths[i] = size * aspect * stretch;
      heights[i] = size / stretch;
    }
    NDArray corners =
        Anchors.around(centres(call, 0), centres(call, 1), widths, heights).corners().expandDims(0);
    return call.likeData(call.flag("clip") ? corners.clip(0, 1) : corners);
  }

  private static NDArray centres(Invocation call, int axis) {
    long count = call.shape().get(2 + axis);
    require(
        call.numbers("offsets").stream().allMatch(offset -> offset >= 0 && offset <= 1),
        "each offset must be from 0 to 1");
    List<Double> steps = call.numbers("steps", 2);
    double step = steps.get(0) > 0 && steps.get(1) > 0 ? steps.get(axis) : 1 / (double) count;
    return Sequences.of(call.numbers("offsets", 2).get(axis) * step, step, count, DType.FLOAT64);
  }

  private static List<NDArray> targets(Invocation call) {
    var op =
        new AnchorTargets(
            call.number("overlap_threshold"),
            call.number("negative_mining_ratio"),
            call.number("negative_mining_thresh"),
            call.number("ignore_label"));
    List<NDArray> results = Ops.applyAll(op, call.inputs());
    NDArray offsets =
        BoxOperators.scaled(
            results.get(0),
            call.numbers("variances", 4).stream().map(variance -> 1 / variance).toList());
    NDArray mask = Views.broadcast(results.get(1).expandDims(2), offsets.shape());
    return Stream.of(Views.merge(offsets, 1, 3), Views.merge(mask, 1, 3), results.get(2))
        .map(call::likeData)
        .toList();
  }

  /** Gives rows of (class, score, corners). One that is suppressed stays, with class -1. */
  private static NDArray detections(Invocation call) {
    requireRank("cls_prob", call.data(), 3);
    long batch = call.shape().get(0);
    long count = call.shape().get(2);
    requireShape("loc_pred", call.input(1), batch, 4 * count);
    requireShape("the anchors", call.input(2), 1, count, 4);
    NDArray objects = Casts.widen(call.data()).slice(1, 1, Long.MAX_VALUE);
    NDArray scores = objects.max(1);
    NDArray corners =
        Boxes.ofCorners(call.input(2))
            .movedBy(
                BoxOperators.scaled(
                    call.input(1).reshape(batch, count, 4), call.numbers("variances", 4)),
                Double.POSITIVE_INFINITY)
            .corners();
    NDArray isFound = scores.ge(call.number("threshold"));
    NDArray all =
        Assembly.concat(
            List.of(
                objects.argmax(1).expandDims(2),
                scores.expandDims(2),
                call.flag("clip") ? corners.clip(0, 1) : corners),
            2);
    NDArray rows =
        Rows.ofEachBatch(
            Elements.keep(all, isFound.expandDims(2), -1), Ordering.trueFirst(isFound, 1));
    double threshold = call.number("nms_threshold");
    return call.likeData(threshold > 0 && threshold <= 1 ? suppress(call, rows) : rows).detach();
  }

  /**
   * Past {@code nms_topk}, MXNet leaves the rows as they were before sorting. An overlap at the
   * threshold suppresses.
   */
  private static NDArray suppress(Invocation call, NDArray unsorted) {
    NDArray isTop =
        NDArray.arange(unsorted.shape().get(1))
            .lt(call.integer("nms_topk") > 0 ? call.integer("nms_topk") : Long.MAX_VALUE);
    NDArray scores =
        Elements.keep(
            BoxOperators.column(unsorted, 1),
            BoxOperators.column(unsorted, 0).ge(0),
            Double.NEGATIVE_INFINITY);
    NDArray rows =
        Elements.choose(
            isTop.expandDims(1),
            Rows.ofEachBatch(unsorted, Ordering.positions(scores, 1, false)),
            unsorted);
    NDArray classes = BoxOperators.column(rows, 0);
    NDArray survives =
        new Suppression(Math.nextDown((float) call.number("nms_threshold")))
            .survivors(
                rows.slice(2, 2, 6),
                call.flag("force_suppress") ? NDArray.scalar(0) : classes,
                isTop.and(classes.ge(0)));
    return Assembly.concat(
        List.of(Elements.keep(classes, survives, -1).expandDims(2), rows.slice(2, 1, 6)), 2);
  }

  private static List<NDArray> proposals(Invocation call) {
    var op =
        new Proposals(
            call.integer("feature_stride"),
            call.numbers("scales"),
            call.numbers("ratios"),
            call.integer("rpn_min_size"),
            call.integer("rpn_pre_nms_top_n"),
            (float) call.number("threshold"),
            call.integer("rpn_post_nms_top_n"),
            call.flag("iou_loss"));
    return Ops.applyAll(op, call.inputs()).subList(0, call.flag("output_score") ? 2 : 1);
  }

  private static RegionGrid grid(Invocation call, Binning binning) {
    List<Integer> size = call.ints("pooled_size", 2);
    return new RegionGrid(
        binning,
        size.get(0),
        size.get(1),
        call.flag("position_sensitive")
            ? Shape.of(size.get(0), size.get(1))
            : RegionGrid.SHARED_CHANNELS);
  }

  private static NDArray positionSensitive(Invocation call) {
    int size = call.positive("pooled_size");
    long groups = call.integer("group_size") == 0 ? size : call.positive("group_size");
    require(
        call.shape().get(1) == Shape.of(call.positive("output_dim"), groups, groups).size(),
        "the data must have output_dim times %d times %d channels",
        groups,
        groups);
    return new RegionGrid(
            new Binning.SnappedThenScaled(call.number("spatial_scale")),
            size,
            size,
            Shape.of(groups, groups))
        .mean(call.data(), call.input(1));
  }
}
