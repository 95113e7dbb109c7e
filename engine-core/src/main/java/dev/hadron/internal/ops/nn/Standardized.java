package dev.hadron.internal.ops.nn;

import static dev.hadron.internal.ops.Refusals.require;
import static dev.hadron.internal.ops.Refusals.requireFloating;
import static dev.hadron.internal.ops.Refusals.requireRankAtLeast;
import static dev.hadron.internal.ops.Refusals.requireShape;

import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.internal.ir.Shapes;
import dev.hadron.internal.ops.array.Casts;
import dev.hadron.internal.ops.array.Statistics;
import dev.hadron.internal.ops.array.Views;
import java.util.List;

/**
 * Data with mean 0 and variance 1 over some axes, in float32 or float64, and the normalizations
 * that are made of that. For definitions.
 *
 * @param deviation the root of the biased variance plus epsilon; like the mean, it keeps the axes
 */
public record Standardized(NDArray values, NDArray mean, NDArray deviation) {
  public static Standardized over(NDArray x, List<Integer> axes, double epsilon) {
    requireFloating("the data", x);
    NDArray wide = Casts.widen(x);
    NDArray mean = Statistics.mean(wide, axes);
    NDArray deviation = Statistics.variance(wide, axes).add(epsilon).sqrt();
    return new Standardized(wide.sub(mean).div(deviation), mean, deviation);
  }

  /** Standardizes (N, C, ...) data as (N, groups, the rest). */
  public static Standardized inGroups(NDArray x, long groups, double epsilon) {
    requireRankAtLeast("the data", x, 2);
    require(
        groups > 0 && x.shape().get(1) % groups == 0,
        "the channels of data %s do not divide into %d groups",
        x.shape(),
        groups);
    long members = Shapes.part(x.shape(), 1, x.shape().rank()).size() / groups;
    return over(x.reshape(x.shape().get(0), groups, members), List.of(2), epsilon);
  }

  /** Scales and shifts each position of an axis, and converts the result. */
  public static NDArray affine(NDArray values, NDArray gamma, NDArray beta, int axis, DType dtype) {
    int rank = values.shape().rank();
    requireShape("gamma", gamma, values.shape().get(axis));
    requireShape("beta", beta, values.shape().get(axis));
    return Casts.ifNeeded(
        values.mul(Views.onAxis(gamma, axis, rank)).add(Views.onAxis(beta, axis, rank)), dtype);
  }
}
