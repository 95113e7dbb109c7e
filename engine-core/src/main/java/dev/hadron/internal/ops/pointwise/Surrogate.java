package dev.hadron.internal.ops.pointwise;

import dev.hadron.NDArray;
import dev.hadron.internal.ops.Differentiable;
import dev.hadron.internal.ops.Ops;
import dev.hadron.internal.ops.array.Views;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Takes (value, x, term). Gives the value, and passes to x a gradient that is not the derivative:
 * that of a loss head, for example.
 */
public record Surrogate(Rule rule) implements Differentiable {
  /** What the gradient of x is. */
  public enum Rule {
    /** The term, whatever the result's gradient. */
    REPLACE,
    /** The result's gradient times the term. */
    SCALE,
    /** The result's gradient plus the term. */
    ADD;

    public NDArray of(NDArray value, NDArray x, NDArray term) {
      return Ops.apply(new Surrogate(this), value.detach(), x, term);
    }
  }

  @Override
  public List<NDArray> define(List<NDArray> inputs) {
    return inputs.subList(0, 1);
  }

  @Override
  public List<@Nullable NDArray> gradient(
      List<NDArray> inputs, List<NDArray> outputs, List<NDArray> outputGradients) {
    NDArray term = inputs.get(2);
    NDArray dy = outputGradients.getFirst();
    return Differentiable.gradients(
        null,
        switch (rule) {
          case REPLACE -> Views.broadcast(term, inputs.get(1).shape());
          case SCALE -> dy.mul(term);
          case ADD -> dy.add(term);
        });
  }
}
