package dev.hadron.suites.support;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.hadron.NDArray;
import dev.hadron.Shape;
import java.util.Arrays;
import java.util.stream.Stream;
import org.junit.jupiter.api.function.Executable;

/** Assertions on arrays and on errors. */
public final class Checks {
  private Checks() {}

  public static void assertValues(NDArray actual, double... expected) {
    assertArrayEquals(expected, actual.toDoubleArray(), 0);
  }

  public static void assertShape(NDArray actual, long... expected) {
    assertEquals(Shape.of(expected), actual.shape());
  }

  /**
   * Shapes are equal, and no element is further off than {@code tolerance * max(1, largest
   * expected)}.
   */
  public static void assertNear(NDArray expected, NDArray actual, double tolerance, String what) {
    assertEquals(expected.shape(), actual.shape(), what);
    double[] values = expected.toDoubleArray();
    double scale =
        Arrays.stream(values).filter(Double::isFinite).map(Math::abs).reduce(1, Math::max);
    assertArrayEquals(values, actual.toDoubleArray(), tolerance * scale, what);
  }

  /** The call throws this type, with a message that has each of these parts. */
  public static void assertRefused(
      Class<? extends Throwable> type, Executable call, String... parts) {
    String message = assertThrows(type, call).getMessage();
    Stream.of(parts)
        .forEach(
            part -> assertTrue(message.contains(part), () -> "no '" + part + "' in: " + message));
  }
}
