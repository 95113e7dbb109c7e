package dev.hadron.internal.ops.sequence;

import dev.hadron.NDArray;
import dev.hadron.internal.ir.TensorType;
import dev.hadron.internal.ops.CompositeOp;
import dev.hadron.internal.ops.array.Assembly;
import java.util.ArrayList;
import java.util.List;

/**
 * Takes factors and terms (time, ...), and an initial value. Gives the value after each step, which
 * is {@code factor * value + term}.
 */
public record LinearScan() implements CompositeOp {
  @Override
  public List<TensorType> infer(List<TensorType> inputs) {
    return inputs.subList(0, 1);
  }

  @Override
  public List<NDArray> define(List<NDArray> inputs) {
    var values = new ArrayList<NDArray>();
    NDArray value = inputs.get(2);
    for (int time = 0; time < inputs.get(0).shape().get(0); time++) {
      value = inputs.get(0).get(time).mul(value).add(inputs.get(1).get(time));
      values.add(value);
    }
    return List.of(Assembly.stack(values, 0));
  }
}
