package dev.hadron.internal.ops.random;

import static dev.hadron.internal.ops.Refusals.require;
import static dev.hadron.internal.ops.Refusals.requireRankAtLeast;

import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.internal.dispatch.Dispatcher;
import dev.hadron.internal.ir.Shapes;
import dev.hadron.internal.ir.TensorType;
import dev.hadron.internal.ir.primitive.Uniform;
import dev.hadron.internal.ops.Ops;
import dev.hadron.internal.ops.array.Casts;
import dev.hadron.internal.ops.array.Views;
import dev.hadron.internal.ops.index.SearchSorted;
import dev.hadron.internal.ops.index.Take;
import dev.hadron.internal.ops.pointwise.Elements;
import dev.hadron.internal.ops.pointwise.Promotion;
import java.util.List;

/** Random choices, for routines. Each takes the next key. */
public final class Draws {
  private Draws() {}

  /** Numbers from 0 up to 1, or for int64 up to 2^63. */
  public static NDArray unit(TensorType type) {
    return Ops.call(new Uniform(type), List.of(), List.of(Dispatcher.randomKey()), null).getFirst();
  }

  /** Whole numbers from {@code low} up to, but without, {@code high}. */
  public static NDArray integers(long low, long high, TensorType type) {
    require(
        low < high && high - low > 0,
        "needs a lower bound below the upper one, by less than 2^63, but has %d and %d",
        low,
        high);
    DType dtype = type.dtype();
    require(
        !dtype.isFloating()
            && dtype != DType.BOOL
            && Promotion.holds(dtype, low)
            && Promotion.holds(dtype, high - 1),
        "the dtype must be an integer one that holds %d to %d, but it is %s",
        low,
        high - 1,
        dtype);
    return Casts.ifNeeded(below(high - low, type.with(DType.INT64)).add(low), dtype);
  }

  /**
   * A draw from the last, incomplete run of the range would favour small remainders, so it is drawn
   * again, until what remains of the bias is below 2^-32.
   */
  private static NDArray below(long range, TensorType type) {
    long incomplete = Long.remainderUnsigned(Long.MIN_VALUE, range);
    NDArray draws = unit(type);
    for (double bias = (double) incomplete * 0x1p-63;
        bias > 0x1p-32;
        bias *= (double) incomplete * 0x1p-63) {
      draws = Elements.choose(draws.le(Long.MAX_VALUE - incomplete), draws, unit(type));
    }
    return draws.mod(range);
  }

  public static NDArray permutation(long length) {
    return unit(new TensorType(DType.INT64, Shape.of(length))).argsort(0);
  }

  /** Puts the first axis in a random order. */
  public static NDArray shuffle(NDArray x) {
    requireRankAtLeast("the array", x, 1);
    return Take.along(0, x, permutation(x.shape().get(0)));
  }

  /**
   * Replaces the last axis, of weights, with {@code count} int64 positions on it, drawn with
   * replacement.
   */
  public static NDArray categories(NDArray weights, long count) {
    requireRankAtLeast("the weights", weights, 1);
    int last = weights.shape().rank() - 1;
    long classes = weights.shape().get(last);
    require(
        classes > 0 && count >= 0,
        "needs at least one weight and a count of at least 0, but has %s and %d",
        weights.shape(),
        count);
    NDArray running =
        Views.merge(Parameter.atLeastZero("weight").checked(weights), 0, last).cumsum(1);
    NDArray total = Parameter.positive("sum of weights").checked(running.slice(1, -1, classes));
    NDArray targets =
        unit(new TensorType(DType.FLOAT64, Shapes.with(running.shape(), 1, count))).mul(total);
    return Views.reshape(
        Ops.apply(new SearchSorted(), running, targets).minimum(classes - 1),
        Shapes.with(weights.shape(), last, count));
  }
}
