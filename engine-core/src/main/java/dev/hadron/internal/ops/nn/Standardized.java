package dev.hadron.internal.ops.nn;

import static dev.hadron.internal.ops.Refusals.require;
import static dev.hadron.internal.ops.Refusals.requireFloating;
import static dev.hadron.internal.ops.Refusals.requireRankAtLeast;
import static dev.hadron.internal.ops.Refusals.requireShape;

import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.internal.ir.Shapes;
import dev.hadron.internal.ops.Ops;
import dev.hadron.internal.ops.array.Casts;
import dev.hadron.internal.ops.array.Views;
import java.util.List;
import java.util.stream.Stream;

/**
 * Data with mean 0 and variance 1 along an axis, and the normalizations that are made of that. For
 * definitions.
 *
 * @param deviation the root of the biased variance plus epsilon; like the mean, it keeps the axis,
 *     and has no gradient
 */
public record Standardized(NDArray values, NDArray mean, NDArray deviation) {
  /**
   * Standardizes along an axis, then scales and shifts each position of it, in the data's dtype.
   */
  public static Standardized layer(
      NDArray x, NDArray gamma, NDArray beta, int axis, double epsilon) {
    Standardized wide = of(new LayerNormalization(axis, epsilon), x, gamma, beta);
    return new Standardized(Casts.ifNeeded(wide.values, x.dtype()), wide.mean, wide.deviation);
  }

  private static Standardized of(LayerNormalization op, NDArray... inputs) {
    requireFloating("the data", inputs[0]);
    if (inputs.length > 1) {
      requireAffine(inputs[0], inputs[1], inputs[2], op.axis());
    }
    List<NDArray> results = Ops.applyAll(op, Stream.of(inputs).map(Casts::widen).toList());
    return new Standardized(results.get(0), results.get(1), op.deviation(results.get(2)));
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
    return of(new LayerNormalization(2, epsilon), x.reshape(x.shape().get(0), groups, members));
  }

  /** Scales and shifts each position of an axis, and converts the result. */
  public static NDArray affine(NDArray values, NDArray gamma, NDArray beta, int axis, DType dtype) {
    int rank = values.shape().rank();
    requireAffine(values, gamma, beta, axis);
    return Casts.ifNeeded(
        values.mul(Views.onAxis(gamma, axis, rank)).add(Views.onAxis(beta, axis, rank)), dtype);
  }

  private static void requireAffine(NDArray values, NDArray gamma, NDArray beta, int axis) {
    requireShape("gamma", gamma, values.shape().get(axis));
    requireShape("beta", beta, values.shape().get(axis));
  }
}
