package dev.hadron.internal.ops.detection;

import static dev.hadron.internal.ops.Refusals.require;
import static dev.hadron.internal.ops.Refusals.requireRank;
import static dev.hadron.internal.ops.Refusals.requireShape;

import dev.hadron.NDArray;
import dev.hadron.internal.ops.CompositeOp;
import dev.hadron.internal.ops.Ops;
import dev.hadron.internal.ops.array.Assembly;
import dev.hadron.internal.ops.array.Casts;
import dev.hadron.internal.ops.array.Ordering;
import dev.hadron.internal.ops.index.Rows;
import dev.hadron.internal.ops.pointwise.Elements;
import java.util.List;

/**
 * SSD's training targets. Takes anchors (1, A, 4); objects (N, M, class and corners), which end at
 * a class of -1; and class scores (N, classes, A). Gives each anchor's offsets (N, A, 4), whether
 * it has an object, and its class, which is 0 for the background.
 *
 * @param negativesPerPositive how many of the hardest anchors count as background, or at most 0 for
 *     all
 * @param negativeOverlap the overlap below which an anchor can be such a negative
 * @param ignored the class of the anchors that are neither
 */
public record AnchorTargets(
    double overlap, double negativesPerPositive, double negativeOverlap, double ignored)
    implements CompositeOp {
  /** Less than this is rounding, not an overlap. */
  private static final double LEAST_OVERLAP = 1e-6;

  @Override
  public List<NDArray> define(List<NDArray> inputs) {
    NDArray objects = Casts.widen(inputs.get(1));
    NDArray scores = inputs.get(2);
    requireRank("the labels", objects, 3);
    requireRank("the class scores", scores, 3);
    require(
        objects.shape().get(1) > 0
            && objects.shape().get(2) >= 5
            && scores.shape().get(0) == objects.shape().get(0),
        "each image needs labels of at least 5 numbers, but labels are %s and scores %s",
        objects.shape(),
        scores.shape());
    requireShape("the anchors", inputs.get(0), 1, scores.shape().get(2), 4);
    Boxes anchors = Boxes.ofCorners(inputs.get(0));
    NDArray isObject = objects.slice(2, 0, 1).squeeze(2).eq(-1).cumsum(1).eq(0);
    NDArray overlaps =
        Elements.keep(
            anchors
                .map(edge -> edge.expandDims(2))
                .overlap(Boxes.ofCorners(objects.slice(2, 1, 5).expandDims(1))),
            isObject.expandDims(1),
            -1);

    // Each object first gets its best anchor. Other anchors then need enough overlap.
    NDArray paired = Ops.apply(new GreedyMatching(LEAST_OVERLAP, Long.MAX_VALUE), overlaps);
    NDArray best = overlaps.max(2);
    NDArray isPositive = overlap > 0 ? paired.ge(0).or(best.gt(overlap)) : paired.ge(0);
    NDArray matched =
        Rows.ofEachBatch(objects, Elements.choose(paired.ge(0), paired, overlaps.argmax(2)));

    NDArray isBackground =
        isObject
            .slice(1, 0, 1)
            .and(negativesPerPositive > 0 ? hardest(scores, isPositive, best) : isPositive.not());
    NDArray others =
        Elements.keep(Assembly.constant(best.shape(), 0, best.dtype()), isBackground, ignored);
    NDArray offsets =
        Elements.keep(
            anchors.offsetsTo(Boxes.ofCorners(matched.slice(2, 1, 5))),
            isPositive.expandDims(2),
            0);
    return List.of(
        offsets.detach(),
        isPositive,
        Elements.choose(isPositive, matched.slice(2, 0, 1).squeeze(2).add(1), others).detach());
  }

  /** The hardest negatives are those least thought to be background. */
  private NDArray hardest(NDArray scores, NDArray isPositive, NDArray bestOverlap) {
    NDArray isCandidate = isPositive.not().and(bestOverlap.lt(negativeOverlap));
    NDArray background =
        Elements.keep(
            Casts.widen(scores).softmax(1).slice(1, 0, 1).squeeze(1),
            isCandidate,
            Double.POSITIVE_INFINITY);
    return isCandidate.and(
        Ordering.ranks(background, 1, true)
            .lt(isPositive.sumKeepingAxes(1).mul(negativesPerPositive).floor()));
  }
}
