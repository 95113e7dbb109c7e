package dev.hadron.internal.ops.array;

import static dev.hadron.internal.ops.Refusals.require;

import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.internal.ops.Routine;
import dev.hadron.internal.ops.pointwise.Elements;
import java.util.List;

/**
 * Evenly spaced numbers, computed in float64. All but {@link #arange} and {@link #linspace} are for
 * definitions.
 */
public final class Sequences {
  private Sequences() {}

  public static NDArray of(double start, double step, long count, DType dtype) {
    return Casts.ifNeeded(NDArray.arange(count).asType(DType.FLOAT64).mul(step).add(start), dtype);
  }

  /** How many steps lie from {@code start} up to, but without, {@code stop}. */
  public static long count(double start, double stop, double step) {
    require(
        step != 0 && Double.isFinite(start) && Double.isFinite(stop) && Double.isFinite(step),
        "needs finite numbers and a step other than 0, but has start %s, stop %s and step %s",
        start,
        stop,
        step);
    return (long) Math.max(0, Math.ceil((stop - start) / step));
  }

  public static NDArray spanning(
      double start, double stop, long count, boolean includesStop, DType dtype) {
    require(count >= 0, "the count cannot be negative, but it is %d", count);
    NDArray numbers =
        of(
            start,
            (stop - start) / (double) Math.max(1, includesStop ? count - 1 : count),
            count,
            DType.FLOAT64);
    // The steps' rounding must not move the end.
    return Casts.ifNeeded(
        includesStop && count > 1
            ? Elements.keep(numbers, NDArray.arange(count).lt(count - 1), stop)
            : numbers,
        dtype);
  }

  public static NDArray arange(double start, double stop, double step, DType dtype) {
    return Routine.apply(
        "arange",
        List.of(start, stop, step, dtype),
        List.of(),
        _ -> of(start, step, count(start, stop, step), dtype));
  }

  public static NDArray linspace(double start, double stop, long count, DType dtype) {
    return Routine.apply(
        "linspace",
        List.of(start, stop, count, dtype),
        List.of(),
        _ -> {
          NDArray exact = spanning(start, stop, count, true, DType.FLOAT64);
          return Casts.ifNeeded(dtype.isFloating() ? exact : exact.floor(), dtype);
        });
  }
}
