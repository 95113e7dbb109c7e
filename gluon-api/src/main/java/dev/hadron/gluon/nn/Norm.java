package dev.hadron.gluon.nn;

import static dev.hadron.internal.ops.Refusals.requireFloating;

import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.gluon.Initializer;
import dev.hadron.gluon.Layer;
import dev.hadron.gluon.Parameter;
import dev.hadron.gluon.internal.Require;
import dev.hadron.internal.ir.Shapes;

/**
 * Brings data to mean 0 and variance 1, then scales each channel by {@code gamma} and shifts it by
 * {@code beta}. The first input decides the number of channels.
 *
 * @param <N> the layer's own class
 */
public abstract class Norm<N extends Norm<N>> extends Layer {
  /** What all normalizations have. */
  record Settings(String name, long channels, double epsilon, boolean scales, boolean centers) {
    static Settings of(String name) {
      return new Settings(name, Parameter.DEFERRED, 1e-5, true, true);
    }
  }

  final Settings settings;
  final Parameter gamma;
  final Parameter beta;

  Norm(Settings settings, long parameterSize) {
    this.settings = settings;
    gamma = parameter("gamma", vector(settings.scales, 1, parameterSize));
    beta = parameter("beta", vector(settings.centers, 0, parameterSize));
  }

  static Parameter vector(boolean isTrained, double value, long size) {
    Initializer initializer = Initializer.constant(value);
    return isTrained ? Parameter.of(initializer, size) : Parameter.state(initializer, size);
  }

  abstract N with(Settings changed);

  /** Sets what is added to the variance, 1e-5 by default. */
  public final N epsilon(double epsilon) {
    return with(
        new Settings(
            settings.name,
            settings.channels,
            Require.positive(settings.name, "epsilon", epsilon),
            settings.scales,
            settings.centers));
  }

  /** Sets the number of channels, so that the parameters exist before the first call. */
  public final N inChannels(int count) {
    return with(
        new Settings(
            settings.name,
            Require.atLeast(settings.name, "number of channels", count, 1),
            settings.epsilon,
            settings.scales,
            settings.centers));
  }

  /** Leaves {@code gamma} untrained, as Gluon's {@code scale=False} does. It is still saved. */
  public final N noScale() {
    return with(
        new Settings(settings.name, settings.channels, settings.epsilon, false, settings.centers));
  }

  /** Leaves {@code beta} untrained, as Gluon's {@code center=False} does. It is still saved. */
  public final N noCenter() {
    return with(
        new Settings(settings.name, settings.channels, settings.epsilon, settings.scales, false));
  }

  /** Checks the data, and returns a vector's shape along this axis. */
  final Shape channelsOf(NDArray x, int axis) {
    requireFloating(settings.name + ": the data", x);
    return Shape.of(x.shape().get(Shapes.axis(settings.name, x.shape(), axis)));
  }
}
