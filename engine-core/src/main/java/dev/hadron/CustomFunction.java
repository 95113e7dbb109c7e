package dev.hadron;

import dev.hadron.internal.ops.CustomGradient;
import dev.hadron.internal.ops.UserCode;
import dev.hadron.internal.ops.symbolic.Deferral;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A function with a backward rule of your own, like MXNet's {@code autograd.Function}.
 *
 * {@snippet :
 * record StraightThrough() implements CustomFunction {
 *   public List<NDArray> forward(List<NDArray> x) {
 *     return List.of(x.getFirst().round());
 *   }
 *
 *   public List<NDArray> backward(List<NDArray> x, List<NDArray> y, List<NDArray> dy) {
 *     return dy;
 *   }
 * }
 * }
 *
 * <p>In an eager call both methods are plain Java, and may read values. In a hybridized block or a
 * {@link Composite} both are traced. Each runs in a scope of its own, so keep no array in a field:
 * what {@code backward} needs must be an input or an output, and the tape holds those until the
 * backward pass. Only inputs get gradients, so pass parameters as inputs too. A rule that is
 * written with operators can be differentiated again.
 */
public interface CustomFunction {
  /** Computes the outputs. It is not recorded. Call {@link #apply}, not this. */
  List<NDArray> forward(List<NDArray> inputs);

  /**
   * Returns a gradient of each input's shape, or null for an input that has none.
   *
   * @param outputGradients zeros for an output that nothing used
   */
  List<? extends @Nullable NDArray> backward(
      List<NDArray> inputs, List<NDArray> outputs, List<NDArray> outputGradients);

  /** Returns the name in errors and profiles, by default that of the class. */
  default String name() {
    return UserCode.nameOf(this, "CustomFunction");
  }

  /** Calls a function that has one output. */
  default NDArray apply(NDArray... inputs) {
    return Deferral.lift(name(), List.of(inputs), x -> UserCode.only(name(), applyAll(x)));
  }

  /** Calls the function, and returns new arrays. */
  default List<NDArray> applyAll(List<NDArray> inputs) {
    return new CustomGradient(name(), this::forward, this::backward).apply(List.copyOf(inputs));
  }
}
