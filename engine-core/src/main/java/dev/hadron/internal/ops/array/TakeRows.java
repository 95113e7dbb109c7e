package dev.hadron.internal.ops.array;

import dev.hadron.NDArray;
import dev.hadron.internal.ir.Shapes;
import dev.hadron.internal.ir.primitive.Broadcast;
import dev.hadron.internal.ir.primitive.Gather;
import dev.hadron.internal.ops.CompositeOp;
import dev.hadron.internal.ops.Ops;
import java.util.Arrays;
import java.util.List;

/** Takes (data, a vector of positions), and picks those entries of the data's first axis. */
public record TakeRows() implements CompositeOp {
  @Override
  public String name() {
    return "take";
  }

  @Override
  public List<NDArray> define(List<NDArray> inputs) {
    NDArray data = inputs.get(0);
    NDArray positions = inputs.get(1);
    long[] column = new long[data.shape().rank()];
    Arrays.fill(column, 1);
    column[0] = positions.shape().size();
    return List.of(
        Ops.apply(
            new Gather(0),
            data,
            Ops.apply(
                new Broadcast(Shapes.with(data.shape(), 0, column[0])),
                positions.reshape(column))));
  }
}
