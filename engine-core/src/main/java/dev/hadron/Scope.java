package dev.hadron;

import dev.hadron.internal.hybrid.Contents;
import dev.hadron.internal.memory.Lease;
import dev.hadron.internal.memory.Owner;
import dev.hadron.internal.ops.Handles;
import java.util.function.Supplier;

/**
 * Closes, as it ends, the arrays that its thread made while it was the innermost open scope.
 *
 * {@snippet :
 * try (var _ = Scope.open()) {
 *   result = x.mul(2).add(1).keep(); // the product is closed here; the result lives on
 * }
 * }
 *
 * <p>Scopes are optional. An array that nothing refers to is reclaimed anyway, but only after a
 * garbage collection. Parameters, gradients and other state belong to their owners, not to scopes.
 */
public final class Scope implements AutoCloseable {
  private final Owner owner = Owner.open();

  private Scope() {}

  /** Opens a scope on this thread. */
  public static Scope open() {
    return new Scope();
  }

  /**
   * Runs {@code body} in a scope of its own, and keeps the arrays in its result: one, or any in
   * records, collections and maps.
   */
  public static <T> T call(Supplier<T> body) {
    try (Scope scope = open()) {
      T result = body.get();
      for (NDArray array : Contents.arraysIn(result).toList()) {
        Lease lease = Handles.lease(array);
        if (lease != null && scope.owner.owns(lease)) {
          lease.keep();
        }
      }
      return result;
    }
  }

  /** Closes this scope's arrays. Work that is still queued on them finishes first. */
  @Override
  public void close() {
    owner.close();
  }
}
