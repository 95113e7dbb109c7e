package dev.hadron.gluon.metric;

import dev.hadron.NDArray;
import dev.hadron.gluon.internal.Require;
import dev.hadron.gluon.internal.Targets;
import dev.hadron.internal.ops.array.Casts;
import dev.hadron.internal.ops.pointwise.Elements;
import java.util.OptionalLong;

/**
 * The mean negative logarithm of the probability that was given to the label's class, or its
 * exponential, the perplexity. The prediction is probabilities on the last axis, and one outside 0
 * to 1 is an error. Each setting returns a new, empty metric.
 */
public final class CrossEntropy extends RunningMetric {
  private enum Kind {
    CROSS_ENTROPY("cross-entropy"),
    LIKELIHOOD("nll-loss"),
    PERPLEXITY("perplexity");

    final String title;

    Kind(String title) {
      this.title = title;
    }
  }

  // MXNet's guards against the logarithm of 0.
  private static final double EPSILON = 1e-12;
  private static final double PERPLEXITY_FLOOR = 1e-10;

  private record Surprise(
      Kind kind, int axis, boolean takesScores, double epsilon, OptionalLong ignored)
      implements Statistic {
    @Override
    public String name() {
      return kind.title;
    }

    @Override
    public NDArray summarize(NDArray prediction, NDArray label) {
      int along = Targets.classAxis(name(), prediction, axis);
      NDArray labels = Targets.alongClasses(prediction, along, label);
      if (ignored.isEmpty()) {
        return Statistic.mean(logs(prediction, along, labels).neg());
      }
      NDArray isCounted = Targets.counted(labels, ignored.getAsLong());
      NDArray logs =
          logs(Elements.keep(prediction, isCounted, 1), along, Elements.keep(labels, isCounted, 0));
      return Statistic.ratio(Elements.keep(logs.neg(), isCounted, 0).sum(), isCounted.sum());
    }

    private NDArray logs(NDArray prediction, int along, NDArray labels) {
      if (takesScores) {
        return Statistic.wide(
            Targets.pick(Casts.widen(prediction).logSoftmax(along), along, labels));
      }
      NDArray own = Targets.probabilities(Statistic.wide(Targets.pick(prediction, along, labels)));
      return own.add(epsilon).maximum(kind == Kind.PERPLEXITY ? PERPLEXITY_FLOOR : 0).log();
    }

    @Override
    public NDArray score(NDArray summary) {
      NDArray mean = Statistic.super.score(summary);
      return kind == Kind.PERPLEXITY ? mean.exp() : mean;
    }
  }

  private final Surprise now;

  private CrossEntropy(Kind kind, double epsilon) {
    this(new Surprise(kind, -1, false, epsilon, OptionalLong.empty()));
  }

  private CrossEntropy(Surprise surprise) {
    super(surprise, false);
    this.now = surprise;
  }

  /** Returns the cross-entropy, in nats. */
  public static CrossEntropy of() {
    return new CrossEntropy(Kind.CROSS_ENTROPY, EPSILON);
  }

  /** Returns the same measure under its other name, {@code nll-loss}. */
  public static CrossEntropy negativeLogLikelihood() {
    return new CrossEntropy(Kind.LIKELIHOOD, EPSILON);
  }

  /** Returns the exponential of the cross-entropy. A probability counts as at least 1e-10. */
  public static CrossEntropy perplexity() {
    return new CrossEntropy(Kind.PERPLEXITY, 0);
  }

  /** Sets the axis that holds the classes. */
  public CrossEntropy axis(int axis) {
    return new CrossEntropy(
        new Surprise(now.kind, axis, now.takesScores, now.epsilon, now.ignored));
  }

  /** Takes scores, and applies a log-softmax, which needs no epsilon. */
  public CrossEntropy fromScores() {
    return new CrossEntropy(new Surprise(now.kind, now.axis, true, now.epsilon, now.ignored));
  }

  /** Sets what is added to a probability before its logarithm. */
  public CrossEntropy epsilon(double epsilon) {
    Require.atLeast("CrossEntropy", "epsilon", epsilon, 0);
    return new CrossEntropy(
        new Surprise(now.kind, now.axis, now.takesScores, epsilon, now.ignored));
  }

  /** Leaves out the positions that have this label, such as padding. */
  public CrossEntropy ignoreLabel(long label) {
    return new CrossEntropy(
        new Surprise(now.kind, now.axis, now.takesScores, now.epsilon, OptionalLong.of(label)));
  }
}
