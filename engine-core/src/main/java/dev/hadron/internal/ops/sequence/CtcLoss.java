package dev.hadron.internal.ops.sequence;

import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.internal.ir.Shapes;
import dev.hadron.internal.ir.primitive.Gather;
import dev.hadron.internal.ir.primitive.Slice;
import dev.hadron.internal.ops.CompositeOp;
import dev.hadron.internal.ops.Ops;
import dev.hadron.internal.ops.array.Assembly;
import dev.hadron.internal.ops.array.Casts;
import dev.hadron.internal.ops.array.Split;
import dev.hadron.internal.ops.array.Views;
import dev.hadron.internal.ops.index.Positions;
import dev.hadron.internal.ops.pointwise.Elements;
import dev.hadron.internal.ops.pointwise.Promotion;
import java.util.List;

/**
 * Takes scores (time, batch, classes), labels (batch, longest), and the lengths of both. Gives each
 * sequence's negative log-likelihood under connectionist temporal classification (Graves et al.,
 * 2006), which is infinite if its label cannot fit.
 */
public record CtcLoss(long blank) implements CompositeOp {
  /** Stands for the logarithm of zero, which would turn gradients into NaN. */
  private static final double IMPOSSIBLE = -1e30;

  @Override
  public String name() {
    return "ctcLoss";
  }

  @Override
  public List<NDArray> define(List<NDArray> inputs) {
    NDArray scores = inputs.get(0);
    NDArray labels = inputs.get(1);
    if (scores.shape().rank() != 3
        || labels.shape().rank() != 2
        || labels.shape().get(0) != scores.shape().get(1)
        || blank < 0
        || blank >= scores.shape().get(2)) {
      throw refuse(
          "needs scores (time, batch, classes), labels (batch, longest) and a blank among the"
              + " classes, but has "
              + scores.shape()
              + ", "
              + labels.shape()
              + " and "
              + blank);
    }
    NDArray steps = Lengths.checked(scores, inputs.get(2), 0).expandDims(1);
    NDArray labelLengths = Lengths.checked(labels.transpose(), inputs.get(3), 0).expandDims(1);
    NDArray path = withBlanks(labels, labelLengths);
    NDArray logs = Casts.widen(scores).logSoftmax(2);
    NDArray emissions =
        Ops.apply(
                new Gather(2),
                logs,
                Views.broadcast(path, Shapes.with(logs.shape(), 2, path.shape().get(1))))
            .maximum(IMPOSSIBLE);
    NDArray maySkip = path.ne(blank).and(path.ne(shifted(path, 2, -1)));
    // Before the first step, all of the probability is on the first blank.
    NDArray alpha =
        Elements.keep(
            Assembly.constant(path.shape(), 0, logs.dtype()),
            NDArray.arange(path.shape().get(1)).eq(0),
            IMPOSSIBLE);
    int time = 0;
    for (NDArray emission : Split.unstack(emissions, 0)) {
      NDArray arrivals =
          logSumExp(
              alpha,
              shifted(alpha, 1, IMPOSSIBLE),
              Elements.keep(shifted(alpha, 2, IMPOSSIBLE), maySkip, IMPOSSIBLE));
      alpha = Elements.choose(steps.gt(time++), arrivals.add(emission), alpha);
    }
    NDArray end = labelLengths.mul(2);
    NDArray total =
        logSumExp(
            alpha.takeAlongAxis(end, 1),
            shifted(alpha, 1, IMPOSSIBLE).takeAlongAxis(end, 1),
            Assembly.constant(Shapes.SCALAR, IMPOSSIBLE, alpha.dtype()));
    NDArray loss =
        Elements.map(
            total, log -> log.lt(IMPOSSIBLE / 2).select(Double.POSITIVE_INFINITY, log.neg()));
    return List.of(Casts.ifNeeded(loss.squeeze(1), Promotion.floating(scores.dtype())));
  }

  /** Puts a blank before, between and after the labels, and in place of the padding. */
  private NDArray withBlanks(NDArray labels, NDArray lengths) {
    long longest = labels.shape().get(1);
    NDArray classes =
        Elements.keep(
            Positions.truncated(labels), NDArray.arange(longest).lt(lengths), (double) blank);
    Shape path = Shapes.with(labels.shape(), 1, 2 * longest + 1);
    return Assembly.embed(
        classes, path, Slice.along(path, 1, new Slice.Range(1, longest, 2)), (double) blank);
  }

  private static NDArray shifted(NDArray x, int distance, double fill) {
    return Assembly.pad(x, 1, distance, 0, fill).slice(1, 0, x.shape().get(1));
  }

  private static NDArray logSumExp(NDArray a, NDArray b, NDArray c) {
    NDArray top = a.maximum(b).maximum(c).detach();
    return Elements.map(
            a.sub(top),
            b.sub(top),
            c.sub(top),
            (x, y, z) -> x.exp().add(y.exp()).add(z.exp()).log())
        .add(top);
  }
}
