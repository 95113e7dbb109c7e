package dev.hadron.gluon.loss;

import static dev.hadron.internal.ops.Refusals.require;

import dev.hadron.NDArray;
import dev.hadron.gluon.internal.Require;
import dev.hadron.gluon.internal.Targets;
import dev.hadron.internal.ops.array.Casts;
import dev.hadron.internal.ops.pointwise.Elements;
import java.util.stream.IntStream;

/** What the formulas of several losses share. */
final class Terms {
  /** What MXNet adds to a probability before its logarithm. */
  private static final double EPSILON = 1e-12;

  private Terms() {}

  /** Gives an array the prediction's shape and dtype. */
  static NDArray like(NDArray prediction, String role, NDArray array) {
    return Casts.ifNeeded(Targets.like(prediction, role, array), prediction.dtype());
  }

  /** Returns labels that fail unless each is this one or 1. */
  static NDArray twoClasses(NDArray labels, long negative) {
    return Elements.checked(
        labels, labels.eq(negative).or(labels.eq(1)), "a label must be " + negative + " or 1");
  }

  /** Returns labels that fail unless each is a probability. */
  static NDArray fractions(NDArray labels) {
    return Elements.checked(labels, labels.ge(0).and(labels.le(1)), "a label must be from 0 to 1");
  }

  /** Returns the axis that holds the classes or features, counted from the front. */
  static int classAxis(String owner, NDArray scores, int axis, int batchAxis) {
    int found = Targets.classAxis(owner, scores, axis);
    require(found != batchAxis, "axis %d cannot hold both the batch and the classes", found);
    return found;
  }

  static NDArray guardedLog(NDArray probabilities) {
    return probabilities.add(EPSILON).log();
  }

  /** Multiplies so that a class that is ruled out, and has no weight, adds 0 and not NaN. */
  static NDArray timesLog(NDArray weights, NDArray logs) {
    return weights.mul(Elements.keep(logs, weights.ne(0).or(logs.ne(Double.NEGATIVE_INFINITY)), 0));
  }

  /** Returns the terms of the Kullback-Leibler divergence. */
  static NDArray divergence(NDArray target, NDArray logs) {
    return timesLog(target, guardedLog(target)).sub(timesLog(target, logs));
  }

  /** Sums all axes but the batch's, which stay with size 1. */
  static NDArray sumOfEachSample(NDArray x, int batchAxis) {
    int[] others = IntStream.range(0, x.shape().rank()).filter(axis -> axis != batchAxis).toArray();
    return others.length == 0 ? x : x.sumKeepingAxes(others);
  }

  static double margin(String owner, double margin) {
    return Require.atLeast(owner, "margin", margin, 0);
  }
}
