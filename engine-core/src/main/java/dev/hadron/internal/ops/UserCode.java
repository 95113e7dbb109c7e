package dev.hadron.internal.ops;

import dev.hadron.NDArray;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What users' composites and functions share. */
public final class UserCode {
  private UserCode() {}

  /** A lambda or an anonymous class has no name of its own. */
  public static String nameOf(Object operator, String fallback) {
    Class<?> type = operator.getClass();
    return type.isAnonymousClass() || type.isHidden() ? fallback : type.getSimpleName();
  }

  public static NDArray only(String name, List<NDArray> outputs) {
    if (outputs.size() != 1) {
      outputs.forEach(NDArray::close);
      throw new IllegalStateException(
          name + ": has " + outputs.size() + " outputs, so call applyAll");
    }
    return outputs.getFirst();
  }

  /** Returns what a user's method gave, which must be a list. */
  public static <T> T returned(@Nullable T list, String name, String method) {
    return Objects.requireNonNull(
        list, () -> name + ": " + method + " must return a list, not null");
  }
}
