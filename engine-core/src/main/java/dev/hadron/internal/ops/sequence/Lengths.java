package dev.hadron.internal.ops.sequence;

import static dev.hadron.internal.ops.Refusals.requireRankAtLeast;
import static dev.hadron.internal.ops.Refusals.requireShape;

import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.internal.ir.Shapes;
import dev.hadron.internal.ir.primitive.Gather;
import dev.hadron.internal.ops.Ops;
import dev.hadron.internal.ops.array.Views;
import dev.hadron.internal.ops.index.Positions;
import dev.hadron.internal.ops.pointwise.Elements;
import java.util.stream.IntStream;

/** Operators on (time, batch, ...) data whose sequences have a length each. For definitions. */
public final class Lengths {
  private Lengths() {}

  /** Returns whether each step is within its sequence, shaped to broadcast over the data. */
  public static NDArray mask(NDArray data, NDArray lengths) {
    NDArray mask = steps(data).lt(Positions.truncated(oneEach(data, lengths)));
    return Views.reshape(mask, overSteps(data, data.shape().get(0)));
  }

  /** Returns each sequence's last step. */
  public static NDArray last(NDArray data, NDArray lengths) {
    return pick(data, checked(data, lengths, 1).sub(1).expandDims(0)).squeeze(0);
  }

  /** Reverses each sequence, and leaves what follows it in place. */
  public static NDArray reverse(NDArray data, NDArray lengths) {
    return pick(
        data,
        Elements.map(
            steps(data),
            checked(data, lengths, 0),
            (step, length) -> step.lt(length).select(length.sub(step).sub(1), step)));
  }

  /** Returns int64 lengths that fail if one is below {@code least} or beyond the data. */
  public static NDArray checked(NDArray data, NDArray lengths, long least) {
    NDArray whole = Positions.truncated(oneEach(data, lengths));
    long steps = data.shape().get(0);
    return Elements.checked(
        whole,
        whole.ge(least).and(whole.le(steps)),
        "a length must be from " + least + " to " + steps);
  }

  private static NDArray oneEach(NDArray data, NDArray lengths) {
    requireRankAtLeast("the data", data, 2);
    requireShape("the lengths", lengths, data.shape().get(1));
    return lengths;
  }

  private static NDArray steps(NDArray data) {
    return NDArray.arange(data.shape().get(0)).expandDims(1);
  }

  private static NDArray pick(NDArray data, NDArray steps) {
    long count = steps.shape().get(0);
    return Ops.apply(
        new Gather(0),
        data,
        Views.broadcast(
            Views.reshape(steps, overSteps(data, count)), Shapes.with(data.shape(), 0, count)));
  }

  private static Shape overSteps(NDArray data, long count) {
    return Shape.of(
        IntStream.range(0, data.shape().rank())
            .mapToLong(axis -> axis == 0 ? count : axis == 1 ? data.shape().get(1) : 1)
            .toArray());
  }
}
