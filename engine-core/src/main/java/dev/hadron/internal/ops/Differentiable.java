package dev.hadron.internal.ops;

import dev.hadron.NDArray;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A composite that states its gradient: one that is cheaper or steadier, or has a fast path of its
 * own.
 */
public interface Differentiable extends CompositeOp {
  /** Whether this instance has a rule. Otherwise its definition is differentiated. */
  default boolean hasGradient() {
    return true;
  }

  /**
   * Returns each input's gradient, or null for none; nulls at the end may be left out. A gradient
   * may still be broadcast, and in any floating dtype. It must itself be differentiable.
   */
  List<@Nullable NDArray> gradient(
      List<NDArray> inputs, List<NDArray> outputs, List<NDArray> outputGradients);

  /** Lists gradients, some of which may be null. */
  static List<@Nullable NDArray> gradients(@Nullable NDArray... each) {
    return Arrays.<@Nullable NDArray>asList(each);
  }
}
