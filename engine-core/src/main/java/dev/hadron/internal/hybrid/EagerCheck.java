package dev.hadron.internal.hybrid;

import dev.hadron.NDArray;
import dev.hadron.internal.dispatch.Modes;
import dev.hadron.internal.dispatch.Value;
import dev.hadron.internal.memory.Owner;
import dev.hadron.internal.ops.Handles;
import dev.hadron.internal.ops.array.Casts;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Runs a call both ways, to catch Java state that tracing has frozen. */
final class EagerCheck {
  // Fused and separate kernels round differently; these are shares of an array's largest magnitude.
  private static final double TOLERANCE = 1e-3;
  private static final double HALF_PRECISION_TOLERANCE = 5e-2;

  /** What a function gave, and how that was nested. */
  record Outcome(Nest structure, List<NDArray> arrays) {}

  private EagerCheck() {}

  /**
   * Returns the compiled outcome, if the eager one is like it.
   *
   * @param written the arrays that a call updates, which must change only once
   */
  static Outcome run(
      String name, List<Value> written, Supplier<Outcome> eager, Supplier<Outcome> compiled) {
    Owner scope = Owner.open();
    try {
      List<NDArray> state = written.stream().map(Handles::share).toList();
      List<NDArray> before = copies(state);
      Outcome expected = eager.get();
      List<NDArray> expectedArrays =
          copies(Stream.concat(expected.arrays.stream(), state.stream()).toList());
      Modes.current()
          .aside(
              () -> {
                IntStream.range(0, state.size()).forEach(i -> state.get(i).assign(before.get(i)));
                return state;
              });
      Outcome actual = compiled.get();
      if (!actual.structure.equals(expected.structure)) {
        throw difference(
            name,
            "it returns "
                + Handles.types(actual.arrays)
                + " in one structure, and eagerly "
                + Handles.types(expected.arrays)
                + " in another, or with other values beside them");
      }
      int count = actual.arrays.size();
      for (int i = 0; i < expectedArrays.size(); i++) {
        compare(
            name,
            i < count ? "output " + i : "an array that it writes",
            expectedArrays.get(i),
            i < count ? actual.arrays.get(i) : state.get(i - count));
      }
      actual.arrays.forEach(NDArray::keep);
      return actual;
    } finally {
      scope.close();
    }
  }

  private static List<NDArray> copies(List<NDArray> arrays) {
    return Modes.current().aside(() -> arrays.stream().map(NDArray::copy).toList());
  }

  private static void compare(String name, String what, NDArray eager, NDArray compiled) {
    double[] expected = eager.toDoubleArray();
    double[] actual = compiled.toDoubleArray();
    double share =
        !eager.dtype().isFloating()
            ? 0
            : Casts.isHalf(eager) ? HALF_PRECISION_TOLERANCE : TOLERANCE;
    double allowed =
        share
            * Arrays.stream(expected)
                .filter(Double::isFinite)
                .map(Math::abs)
                .reduce(share, Math::max);
    for (int i = 0; i < expected.length; i++) {
      if (Double.compare(expected[i], actual[i]) != 0
          && !(Math.abs(expected[i] - actual[i]) <= allowed)) {
        throw difference(
            name,
            "element " + i + " of " + what + " is " + actual[i] + ", and eagerly " + expected[i]);
      }
    }
  }

  private static IllegalStateException difference(String name, String detail) {
    return new IllegalStateException(
        name
            + ": the hybridized call differs from the eager one: "
            + detail
            + ". What forward takes from Java variables was fixed when it was traced; pass what"
            + " changes as an argument.");
  }
}
