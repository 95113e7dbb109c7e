package dev.hadron.internal.flow;

import static dev.hadron.internal.ops.Refusals.require;

import dev.hadron.NDArray;
import dev.hadron.internal.ir.TensorType;
import dev.hadron.internal.memory.Owner;
import dev.hadron.internal.ops.Handles;
import java.util.List;

/** The arrays that steer: one element of any dtype, which holds unless it is zero. */
final class Conditions {
  private Conditions() {}

  static void check(String user, List<TensorType> results) {
    require(
        results.size() == 1 && results.getFirst().size() == 1,
        "%s: a condition is one array of one element, but this is %s. Reduce it with any() or"
            + " all().",
        user,
        results);
  }

  /** Runs a test, and waits for its answer. */
  static boolean holds(String user, Flow.Body test, List<NDArray> arguments) {
    Owner scope = Owner.open();
    try {
      List<NDArray> results = test.apply(arguments);
      check(user, Handles.types(results));
      return results.getFirst().item() != 0;
    } finally {
      scope.close();
    }
  }
}
