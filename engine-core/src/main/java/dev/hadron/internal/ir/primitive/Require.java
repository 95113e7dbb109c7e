package dev.hadron.internal.ir.primitive;

import dev.hadron.DType;
import dev.hadron.internal.ir.TensorType;
import java.util.List;

/**
 * Takes (values, a bool for each), and gives the values. A false one fails the task, with the rule
 * and that value.
 */
public record Require(String rule) implements Primitive {
  @Override
  public List<TensorType> infer(List<TensorType> inputs) {
    if (!inputs.get(1).equals(inputs.get(0).with(DType.BOOL))) {
      throw refuse("needs one bool for each of " + inputs.get(0) + ", but has " + inputs.get(1));
    }
    return inputs.subList(0, 1);
  }
}
