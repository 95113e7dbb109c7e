package dev.hadron.internal.ops;

import dev.hadron.NDArray;
import dev.hadron.Shape;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** Errors for bad arguments. */
public final class Refusals {
  private Refusals() {}

  /**
   * Throws unless a rule holds. The message is a {@link String#formatted} pattern, with the rule
   * and the values.
   */
  @SuppressWarnings(
      "AnnotateFormatMethod") // that annotation would be one more dependency for users
  public static void require(boolean holds, String message, Object... values) {
    if (!holds) {
      throw new IllegalArgumentException(String.format(Locale.ROOT, message, values));
    }
  }

  public static void requireRank(String role, NDArray array, int rank) {
    require(
        array.shape().rank() == rank,
        "%s must have %d %s, but its shape is %s",
        role,
        rank,
        rank == 1 ? "axis" : "axes",
        array.shape());
  }

  public static void requireRankAtLeast(String role, NDArray array, int rank) {
    require(
        array.shape().rank() >= rank,
        "%s must have at least %d %s, but its shape is %s",
        role,
        rank,
        rank == 1 ? "axis" : "axes",
        array.shape());
  }

  public static void requireShape(String role, NDArray array, Shape shape) {
    require(
        array.shape().equals(shape),
        "%s must have shape %s, but has %s",
        role,
        shape,
        array.shape());
  }

  public static void requireShape(String role, NDArray array, long... sizes) {
    requireShape(role, array, Shape.of(sizes));
  }

  public static void requireFloating(String role, NDArray array) {
    require(
        array.dtype().isFloating(), "%s must be floating-point, but it is %s", role, array.dtype());
  }

  /** Returns the error of an operator's part as the operator's own, followed by some context. */
  public static IllegalArgumentException under(
      String name, RuntimeException cause, String context) {
    String reason = String.valueOf(cause.getMessage());
    if (context.isEmpty()) {
      return new IllegalArgumentException(prefixed(name, reason), cause);
    }
    return new IllegalArgumentException(
        prefixed(name, reason)
            + (reason.endsWith(".") || reason.endsWith("?") ? " " : ". ")
            + context,
        cause);
  }

  private static String prefixed(String name, String reason) {
    return name
        + (reason.regionMatches(true, 0, name + ":", 0, name.length() + 1)
            ? reason.substring(name.length())
            : ": " + reason);
  }

  public static String types(List<NDArray> arrays) {
    return arrays.stream()
        .map(array -> Handles.type(array).toString())
        .collect(Collectors.joining(", "));
  }
}
