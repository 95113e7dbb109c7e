package dev.hadron.gluon.optim;

import static dev.hadron.internal.ops.Refusals.require;

import dev.hadron.gluon.internal.Require;
import java.util.Arrays;
import java.util.function.DoubleUnaryOperator;
import java.util.function.LongUnaryOperator;

/**
 * MXNet's schedules, each with an optional warm-up. Immutable: each setting returns a new schedule.
 *
 * {@snippet :
 * trainer.setSchedule(Decay.cosine(10_000).warmUp(200).downTo(1e-5));
 * }
 */
public final class Decay implements Schedule {
  private static final String NAME = "Decay";

  @FunctionalInterface
  private interface Curve {
    double rate(double base, double last, long warmUp, long update);
  }

  private record WarmUp(long updates, double start, boolean rises) {}

  private final Curve curve;
  private final long length;
  private final double last;
  private final WarmUp warmUp;

  private Decay(Curve curve, long length, double last, WarmUp warmUp) {
    require(
        warmUp.updates >= 0 && warmUp.updates < length,
        "%s: the warm-up must be from 0 to less than the schedule's length, but it is %d",
        NAME,
        warmUp.updates);
    this.curve = curve;
    this.length = length;
    this.last = Require.atLeast(NAME, "final rate", last, 0);
    this.warmUp = warmUp;
    Require.atLeast(NAME, "first rate", warmUp.start, 0);
  }

  private Decay(Curve curve, long length) {
    this(curve, length, 0, new WarmUp(0, 0, true));
  }

  /** Keeps the rate, as for a warm-up alone. */
  public static Decay none() {
    return new Decay((base, _, _, _) -> base, Long.MAX_VALUE);
  }

  /** Multiplies the rate by a factor after every so many updates. */
  public static Decay every(long updates, double factor) {
    Require.positive(NAME, "number of updates", (double) updates);
    return inSteps(factor, update -> Math.max(0, update - 1) / updates);
  }

  /** Multiplies the rate by a factor after each of these updates. */
  public static Decay after(double factor, long... updates) {
    long[] milestones = updates.clone();
    return inSteps(
        factor,
        update -> Arrays.stream(milestones).filter(milestone -> update > milestone).count());
  }

  private static Decay inSteps(double factor, LongUnaryOperator steps) {
    Require.positive(NAME, "factor", factor);
    return new Decay(
        (base, last, _, update) ->
            Math.max(
                Math.min(last, base), base * Math.pow(factor, (double) steps.applyAsLong(update))),
        Long.MAX_VALUE);
  }

  /** Falls along a straight line, and ends at this update. */
  public static Decay linear(long length) {
    return polynomial(length, 1);
  }

  /** Falls with a power of the share of the updates that is left. */
  public static Decay polynomial(long length, double power) {
    Require.positive(NAME, "power", power);
    return over(length, progress -> Math.pow(1 - progress, power));
  }

  /** Falls along half a cosine wave, and ends at this update. */
  public static Decay cosine(long length) {
    return over(length, progress -> (1 + Math.cos(Math.PI * progress)) / 2);
  }

  private static Decay over(long length, DoubleUnaryOperator share) {
    Require.positive(NAME, "length", (double) length);
    return new Decay(
        (base, last, warmUp, update) ->
            last
                + (base - last)
                    * share.applyAsDouble(
                        Math.min(1, (double) (update - warmUp) / (double) (length - warmUp))),
        length);
  }

  /** Sets the rate at which it ends, 0 by default. */
  public Decay downTo(double rate) {
    return new Decay(curve, length, rate, warmUp);
  }

  /** Starts by rising from 0, along a straight line. These updates count towards the length. */
  public Decay warmUp(long updates) {
    return warmUp(updates, 0);
  }

  /** Starts by rising from this rate. */
  public Decay warmUp(long updates, double from) {
    return new Decay(curve, length, last, new WarmUp(updates, from, true));
  }

  /** Starts with a constant rate, in place of a rising one. */
  public Decay holdFor(long updates, double rate) {
    return new Decay(curve, length, last, new WarmUp(updates, rate, false));
  }

  @Override
  public double rate(double base, long update) {
    if (update >= warmUp.updates) {
      return curve.rate(base, last, warmUp.updates, update);
    }
    return warmUp.start
        + (warmUp.rises ? (base - warmUp.start) * (double) update / (double) warmUp.updates : 0);
  }
}
