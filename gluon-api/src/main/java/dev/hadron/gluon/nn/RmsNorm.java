package dev.hadron.gluon.nn;

import static dev.hadron.internal.ops.Refusals.requireFloating;

import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.gluon.Initializer;
import dev.hadron.gluon.Layer;
import dev.hadron.gluon.Parameter;
import dev.hadron.gluon.internal.Require;
import dev.hadron.internal.ir.Shapes;
import dev.hadron.ops.Nn;

/**
 * Divides by the root mean square along the last axis, then scales each position of it by {@code
 * gamma}.
 */
public final class RmsNorm extends Layer {
  private static final String NAME = "RmsNorm";

  private final long channels;
  private final double epsilon;
  private final Parameter gamma;

  private RmsNorm(long channels, double epsilon) {
    this.channels = channels;
    this.epsilon = epsilon;
    gamma = parameter("gamma", Parameter.of(Initializer.constant(1), channels));
  }

  /** Returns a layer. The first input decides the number of channels. */
  public static RmsNorm of() {
    return new RmsNorm(Parameter.DEFERRED, 1e-6);
  }

  /** Sets what is added to the mean square, 1e-6 by default. */
  public RmsNorm epsilon(double epsilon) {
    return new RmsNorm(channels, Require.positive(NAME, "epsilon", epsilon));
  }

  /** Sets the number of channels, so that {@code gamma} exists before the first call. */
  public RmsNorm inChannels(int count) {
    return new RmsNorm(Require.atLeast(NAME, "number of channels", count, 1), epsilon);
  }

  @Override
  protected NDArray forward(NDArray x) {
    requireFloating(NAME + ": the data", x);
    long size = x.shape().get(Shapes.axis(NAME, x.shape(), -1));
    return Nn.rmsNorm(x, gamma.data(Shape.of(size)), epsilon);
  }
}
