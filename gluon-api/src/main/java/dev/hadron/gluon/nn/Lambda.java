package dev.hadron.gluon.nn;

import static java.util.Objects.requireNonNull;

import dev.hadron.NDArray;
import dev.hadron.gluon.Layer;
import dev.hadron.internal.ops.array.Views;
import java.util.function.UnaryOperator;

/**
 * A function as a layer. It has no parameters: those of blocks that it calls are not found through
 * it.
 */
public final class Lambda extends Layer {
  private final UnaryOperator<NDArray> function;

  private Lambda(UnaryOperator<NDArray> function) {
    this.function = function;
  }

  /** Returns a layer that applies this function. */
  public static Lambda of(UnaryOperator<NDArray> function) {
    return new Lambda(requireNonNull(function, "function"));
  }

  /** Returns a layer that gives a view of its input. */
  public static Lambda identity() {
    return new Lambda(x -> Views.reshape(x, x.shape()));
  }

  @Override
  protected NDArray forward(NDArray x) {
    return function.apply(x);
  }
}
