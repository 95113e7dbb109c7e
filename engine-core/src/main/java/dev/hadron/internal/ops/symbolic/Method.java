package dev.hadron.internal.ops.symbolic;

import dev.hadron.NDArray;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * A typed method with its settings, waiting for arrays.
 *
 * @param auxiliary the inputs that it updates
 */
public record Method(String name, UnaryOperator<List<NDArray>> function, Set<Integer> auxiliary)
    implements Operation {
  public Method(String name, UnaryOperator<List<NDArray>> function) {
    this(name, function, Set.of());
  }

  @Override
  public List<NDArray> apply(List<NDArray> inputs) {
    return function.apply(inputs);
  }

  @Override
  public Role role(int input) {
    return auxiliary.contains(input) ? Role.AUXILIARY : Role.DATA;
  }
}
