package dev.hadron.testing;

import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.Shape;
import java.util.Arrays;
import java.util.function.DoubleFunction;
import java.util.function.IntFunction;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Assertions;

/** Assertions on arrays. A failure says how many elements differ, and shows the worst. */
public final class ArrayAssertions {
  private ArrayAssertions() {}

  /**
   * Asserts that dtypes and shapes are equal, and elements within {@link Tolerance#of the dtype's
   * tolerance}.
   */
  public static void assertClose(NDArray expected, NDArray actual) {
    assertClose(expected, actual, Tolerance.of(expected.dtype()));
  }

  /** Asserts that dtypes and shapes are equal, and elements within a tolerance. */
  public static void assertClose(NDArray expected, NDArray actual, Tolerance tolerance) {
    assertClose(expected, actual, tolerance, "The arrays");
  }

  /** The same, with a failure that starts by saying what was compared. */
  public static void assertClose(
      NDArray expected, NDArray actual, Tolerance tolerance, String what) {
    Shape shape = expected.shape();
    if (expected.dtype() != actual.dtype() || !shape.equals(actual.shape())) {
      Assertions.fail(
          what
              + ": expected "
              + expected.dtype()
              + " "
              + shape
              + ", but was "
              + actual.dtype()
              + " "
              + actual.shape());
    }
    Elements elements =
        expected.dtype().isFloating()
            ? reals(expected, actual, tolerance)
            : integers(expected, actual, tolerance);
    double[] excess = elements.excess;
    int[] wrong = IntStream.range(0, excess.length).filter(i -> excess[i] > 1).toArray();
    if (wrong.length > 0) {
      int worst =
          Arrays.stream(wrong)
              .reduce(
                  (a, b) ->
                      excess[b] > excess[a]
                              || (excess[b] == excess[a] && elements.gap(b) > elements.gap(a))
                          ? b
                          : a)
              .orElseThrow();
      Assertions.fail(
          what
              + ": "
              + wrong.length
              + " of "
              + excess.length
              + " elements of "
              + expected.dtype()
              + " "
              + shape
              + " differ. The worst is at "
              + coordinates(shape, worst)
              + ": expected "
              + elements.expected.apply(worst)
              + ", but was "
              + elements.actual.apply(worst)
              + ". The tolerance is "
              + tolerance.absolute()
              + " + "
              + tolerance.relative()
              + " * |expected|.");
    }
  }

  private static final class Elements {
    final IntFunction<Number> expected;
    final IntFunction<Number> actual;
    final double[] excess;

    Elements(
        IntFunction<Number> expected,
        IntFunction<Number> actual,
        int count,
        IntToDoubleFunction excess) {
      this.expected = expected;
      this.actual = actual;
      this.excess = IntStream.range(0, count).mapToDouble(excess).toArray();
    }

    /** Orders mismatches when nothing is allowed, so that each excess is infinite. */
    double gap(int position) {
      return Math.abs(
          expected.apply(position).doubleValue() - actual.apply(position).doubleValue());
    }
  }

  private static Elements reals(NDArray expected, NDArray actual, Tolerance tolerance) {
    double[] wanted = expected.toDoubleArray();
    double[] found = actual.toDoubleArray();
    DoubleFunction<Number> shown =
        expected.dtype() == DType.FLOAT64 ? Double::valueOf : value -> Float.valueOf((float) value);
    return new Elements(
        i -> shown.apply(wanted[i]),
        i -> shown.apply(found[i]),
        wanted.length,
        i -> tolerance.excess(wanted[i], found[i]));
  }

  /** As longs, since a double cannot tell large neighbours apart. */
  private static Elements integers(NDArray expected, NDArray actual, Tolerance tolerance) {
    long[] wanted = expected.toLongArray();
    long[] found = actual.toLongArray();
    return new Elements(
        i -> wanted[i],
        i -> found[i],
        wanted.length,
        i ->
            wanted[i] == found[i]
                ? 0
                : Math.max(1, Math.abs((double) wanted[i] - (double) found[i]))
                    / tolerance.allowance((double) wanted[i]));
  }

  static String coordinates(Shape shape, long position) {
    long[] coordinates = new long[shape.rank()];
    long rest = position;
    for (int axis = shape.rank() - 1; axis >= 0; axis--) {
      coordinates[axis] = rest % shape.get(axis);
      rest /= shape.get(axis);
    }
    return Arrays.toString(coordinates);
  }
}
