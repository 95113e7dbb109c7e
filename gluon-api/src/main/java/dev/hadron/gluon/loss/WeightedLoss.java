package dev.hadron.gluon.loss;

import static dev.hadron.internal.ops.Refusals.require;
import static dev.hadron.internal.ops.Refusals.requireRankAtLeast;

import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.gluon.internal.Require;
import dev.hadron.gluon.internal.Targets;
import dev.hadron.internal.ir.Shapes;
import dev.hadron.internal.ops.Routine;
import dev.hadron.internal.ops.array.Casts;
import dev.hadron.internal.ops.array.Views;
import dev.hadron.internal.ops.pointwise.Promotion;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A built-in loss, with the settings that all of them have. It runs as one operator.
 *
 * @param <L> the loss itself, which each setting returns
 */
public abstract class WeightedLoss<L> {
  record Weighting(double weight, int batchAxis) {
    static final Weighting PLAIN = new Weighting(1, 0);
  }

  final Weighting weighting;
  private final Formula formula;

  WeightedLoss(Formula formula, Weighting weighting) {
    this.formula = formula;
    this.weighting = weighting;
  }

  abstract L with(Weighting weighting);

  /** Multiplies the loss by a number. */
  public L weight(double weight) {
    return with(new Weighting(Require.atLeast(name(), "weight", weight, 0), weighting.batchAxis()));
  }

  /** Sets the axis that holds the samples, by default the first. */
  public L batchAxis(int axis) {
    return with(new Weighting(weighting.weight(), axis));
  }

  /** Takes the prediction first, and then the formula's other arguments. */
  final NDArray compute(List<NDArray> arguments, @Nullable NDArray sampleWeights) {
    int count = arguments.size();
    List<NDArray> inputs =
        Stream.concat(arguments.stream(), Stream.ofNullable(sampleWeights)).toList();
    return Routine.apply(
        name(),
        List.of(formula, weighting, count),
        inputs,
        x -> define(x.getFirst(), x.subList(1, count), x.size() > count ? x.getLast() : null));
  }

  private NDArray define(
      NDArray prediction, List<NDArray> others, @Nullable NDArray sampleWeights) {
    requireRankAtLeast("the prediction", prediction, 1);
    int batchAxis = Shapes.axis(name(), prediction.shape(), weighting.batchAxis());
    NDArray terms = formula.terms(Casts.widen(prediction), others, batchAxis);
    if (sampleWeights != null) {
      terms = terms.mul(Casts.ifNeeded(spread(sampleWeights, terms, batchAxis), terms.dtype()));
    }
    long each = Shapes.with(terms.shape(), batchAxis, 1).size();
    NDArray totals = each == 1 ? terms : Terms.sumOfEachSample(terms, batchAxis);
    double factor = weighting.weight() / (formula.isSummed() ? 1 : Math.max(1, each));
    return Casts.ifNeeded(
        Views.reshape(factor == 1 ? totals : totals.mul(factor), terms.shape().get(batchAxis)),
        Promotion.floating(prediction.dtype()));
  }

  /** A vector lies along the batch. Broadcasting would lay it along the last axis, unnoticed. */
  private static NDArray spread(NDArray weights, NDArray terms, int batchAxis) {
    Shape given = weights.shape();
    Shape shape = terms.shape();
    if (given.equals(Shape.of(shape.get(batchAxis)))) {
      return Views.onAxis(weights, batchAxis, shape.rank());
    }
    if (Targets.correspond(given, shape)) {
      return Views.reshape(weights, shape);
    }
    require(
        given.rank() == shape.rank()
            && IntStream.range(0, shape.rank())
                .allMatch(axis -> given.get(axis) == 1 || given.get(axis) == shape.get(axis)),
        "sample weights must be a vector of %d, or have the shape %s with 1 for any size, but"
            + " have %s",
        shape.get(batchAxis),
        shape,
        given);
    return weights;
  }

  private String name() {
    return getClass().getSimpleName();
  }
}
