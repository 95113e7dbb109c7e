package dev.hadron.internal.ir.graph;

import dev.hadron.internal.ir.Op;
import dev.hadron.internal.ir.TensorType;
import java.util.List;

/**
 * Stores an operator's result in the first input, and has no output.
 *
 * @param readsTarget whether the first input is also the operator's first operand
 */
public record InPlace(Op op, boolean readsTarget) implements Op {
  @Override
  public String name() {
    return op.name();
  }

  public <T> List<T> operands(List<T> inputs) {
    return readsTarget ? inputs : inputs.subList(1, inputs.size());
  }

  @Override
  public List<TensorType> infer(List<TensorType> inputs) {
    TensorType result = op.infer(operands(inputs)).getFirst();
    if (!result.equals(inputs.getFirst())) {
      throw refuse("the result, " + result + ", cannot be stored in place in " + inputs.getFirst());
    }
    return List.of();
  }
}
