package dev.hadron.internal.ir.primitive;

import dev.hadron.internal.ir.TensorType;
import java.util.List;

/** Each element plus all before it along an axis. */
public record CumulativeSum(int axis) implements Primitive {
  @Override
  public String name() {
    return "cumsum";
  }

  @Override
  public List<TensorType> infer(List<TensorType> inputs) {
    return inputs;
  }
}
