package dev.hadron.internal.ops.random;

import static dev.hadron.internal.ops.Refusals.require;

import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.internal.ops.pointwise.Elements;

/** A distribution's parameter, and the closed interval in which it must lie. */
record Parameter(String name, double low, double high, String interval) {
  static Parameter finite(String name) {
    return new Parameter(name, -Double.MAX_VALUE, Double.MAX_VALUE, "finite");
  }

  static Parameter atLeastZero(String name) {
    return new Parameter(name, 0, Double.MAX_VALUE, "finite and at least 0");
  }

  static Parameter positive(String name) {
    return new Parameter(name, Double.MIN_VALUE, Double.MAX_VALUE, "finite and above 0");
  }

  static Parameter probability(String name) {
    return new Parameter(name, 0, 1, "from 0 to 1");
  }

  static Parameter positiveProbability(String name) {
    return new Parameter(name, Double.MIN_VALUE, 1, "above 0 and at most 1");
  }

  void check(String user, double value) {
    require(
        value >= low && value <= high,
        "%s: the %s must be %s, but it is %s",
        user,
        name,
        interval,
        value);
  }

  /** Returns float64 values that fail if one is outside the interval. */
  NDArray checked(NDArray values) {
    NDArray exact = values.detach().asType(DType.FLOAT64);
    return Elements.checked(
        exact, exact.ge(low).and(exact.le(high)), "each " + name + " must be " + interval);
  }
}
