package dev.hadron.gluon.nn;

import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.gluon.Initializer;
import dev.hadron.gluon.Layer;
import dev.hadron.gluon.Parameter;
import dev.hadron.gluon.internal.Require;
import dev.hadron.internal.ops.Handles;
import dev.hadron.internal.ops.nn.BatchNormalization;
import java.util.List;

/**
 * Normalizes each channel, on axis 1, then scales it by {@code gamma} and shifts it by {@code
 * beta}.
 *
 * <p>In training mode it uses the batch's mean and biased variance, and each call moves {@code
 * running_mean} and {@code running_var} towards them. In predict mode it uses those.
 */
public final class BatchNorm extends Layer {
  private static final String NAME = "BatchNorm";

  private final long channels;
  private final double momentum;
  private final BatchNormalization op;
  private final Parameter gamma;
  private final Parameter beta;
  private final Parameter runningMean;
  private final Parameter runningVariance;

  private BatchNorm(long channels, double momentum, double epsilon) {
    this.channels = channels;
    this.momentum = Require.fraction(NAME, "momentum", momentum);
    op = new BatchNormalization(Require.positive(NAME, "epsilon", epsilon));
    gamma = parameter("gamma", Parameter.of(Initializer.constant(1), channels));
    beta = parameter("beta", Parameter.of(Initializer.constant(0), channels));
    runningMean = parameter("running_mean", Parameter.state(Initializer.constant(0), channels));
    runningVariance = parameter("running_var", Parameter.state(Initializer.constant(1), channels));
  }

  /** Returns a layer with Gluon's settings. The first input decides the number of channels. */
  public static BatchNorm of() {
    return new BatchNorm(Parameter.DEFERRED, 0.9, 1e-5);
  }

  /** Sets the share of the running statistics that each batch leaves in place, 0.9 by default. */
  public BatchNorm momentum(double momentum) {
    return new BatchNorm(channels, momentum, op.epsilon());
  }

  /** Sets what is added to the variance, 1e-5 by default. */
  public BatchNorm epsilon(double epsilon) {
    return new BatchNorm(channels, momentum, epsilon);
  }

  /** Sets the number of channels, so that the parameters exist before the first call. */
  public BatchNorm inChannels(int count) {
    return new BatchNorm(
        Require.atLeast(NAME, "number of channels", count, 1), momentum, op.epsilon());
  }

  @Override
  protected NDArray forward(NDArray x) {
    Shape shape = Shape.of(op.channels(Handles.type(x)));
    return new BatchNormalization.Moving(op, momentum)
        .apply(
            List.of(
                x,
                gamma.data(shape),
                beta.data(shape),
                runningMean.data(shape),
                runningVariance.data(shape)));
  }
}
