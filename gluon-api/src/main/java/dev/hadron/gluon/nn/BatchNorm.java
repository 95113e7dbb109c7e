package dev.hadron.gluon.nn;

import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.gluon.Parameter;
import dev.hadron.gluon.internal.Require;
import dev.hadron.internal.ops.Handles;
import dev.hadron.internal.ops.Ops;
import dev.hadron.internal.ops.nn.BatchNormalization;
import java.util.List;

/**
 * Normalizes each channel, on axis 1, over the batch.
 *
 * <p>In training mode it uses the batch's mean and biased variance, and each call moves {@code
 * running_mean} and {@code running_var} towards them. In predict mode it uses those. All four
 * parameters stay float32 in a block of half precision.
 */
public final class BatchNorm extends Norm<BatchNorm> {
  private static final String NAME = "BatchNorm";

  private final double momentum;
  private final boolean usesGlobalStats;
  private final Parameter runningMean;
  private final Parameter runningVariance;

  private BatchNorm(Settings settings, double momentum, boolean usesGlobalStats) {
    super(settings, settings.channels());
    this.momentum = Require.fraction(NAME, "momentum", momentum);
    this.usesGlobalStats = usesGlobalStats;
    runningMean = parameter("running_mean", vector(false, 0, settings.channels()));
    runningVariance = parameter("running_var", vector(false, 1, settings.channels()));
    List.of(gamma, beta, runningMean, runningVariance)
        .forEach(parameter -> parameter.setFullPrecision(true));
  }

  /** Returns a layer with Gluon's settings. */
  public static BatchNorm of() {
    return new BatchNorm(Settings.of(NAME), 0.9, false);
  }

  /** Sets the share of the running statistics that each batch leaves in place, 0.9 by default. */
  public BatchNorm momentum(double momentum) {
    return new BatchNorm(settings, momentum, usesGlobalStats);
  }

  /** Uses the running statistics in training mode too, and never moves them. */
  public BatchNorm useGlobalStats() {
    return new BatchNorm(settings, momentum, true);
  }

  @Override
  BatchNorm with(Settings changed) {
    return new BatchNorm(changed, momentum, usesGlobalStats);
  }

  @Override
  protected NDArray forward(NDArray x) {
    var op = new BatchNormalization(settings.epsilon());
    Shape shape = Shape.of(op.channels(Handles.type(x)));
    if (settings.scales()) {
      return normalize(op, x, gamma.data(shape));
    }
    // As in MXNet, the stored gamma is then ignored.
    try (NDArray ones = gamma.data(shape).onesLike()) {
      return normalize(op, x, ones);
    }
  }

  private NDArray normalize(BatchNormalization op, NDArray x, NDArray scale) {
    Shape shape = scale.shape();
    List<NDArray> inputs =
        List.of(x, scale, beta.data(shape), runningMean.data(shape), runningVariance.data(shape));
    return usesGlobalStats
        ? Ops.applyAll(new BatchNormalization.WithStatistics(op), inputs).getFirst()
        : new BatchNormalization.Moving(op, momentum).apply(inputs);
  }
}
