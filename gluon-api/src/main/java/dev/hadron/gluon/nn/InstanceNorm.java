package dev.hadron.gluon.nn;

import static dev.hadron.internal.ops.Refusals.requireRankAtLeast;

import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.ops.Nn;

/** Normalizes each channel of each sample of (batch, channels, ...) data over its spatial axes. */
public final class InstanceNorm extends Norm<InstanceNorm> {
  private static final String NAME = "InstanceNorm";

  private InstanceNorm(Settings settings) {
    super(settings, settings.channels());
  }

  /** Returns a layer with Gluon's settings, in which {@code gamma} is not trained. */
  public static InstanceNorm of() {
    return new InstanceNorm(Settings.of(NAME)).noScale();
  }

  /** Trains {@code gamma} too. */
  public InstanceNorm scale() {
    return with(
        new Settings(NAME, settings.channels(), settings.epsilon(), true, settings.centers()));
  }

  @Override
  InstanceNorm with(Settings changed) {
    return new InstanceNorm(changed);
  }

  @Override
  protected NDArray forward(NDArray x) {
    requireRankAtLeast(NAME + ": data (batch, channels, ...)", x, 3);
    Shape shape = channelsOf(x, 1);
    return Nn.groupNorm(
        x, gamma.data(shape), beta.data(shape), Math.toIntExact(shape.size()), settings.epsilon());
  }
}
