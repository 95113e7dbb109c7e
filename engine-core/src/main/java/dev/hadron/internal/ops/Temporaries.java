package dev.hadron.internal.ops;

import dev.hadron.NDArray;
import dev.hadron.internal.memory.Owner;
import java.util.List;
import java.util.function.Supplier;

/** Closes the arrays that a function of several eager steps makes on the way. */
public final class Temporaries {
  private Temporaries() {}

  /** The body must return an array that it made. */
  public static NDArray around(Supplier<NDArray> body) {
    return aroundAll(() -> List.of(body.get())).getFirst();
  }

  public static List<NDArray> aroundAll(Supplier<List<NDArray>> body) {
    Owner scope = Owner.open();
    try {
      List<NDArray> results = body.get();
      results.forEach(NDArray::keep);
      return results;
    } finally {
      scope.close();
    }
  }
}
