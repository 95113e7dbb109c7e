package dev.hadron.gluon.nn;

import static dev.hadron.internal.ops.Refusals.require;

import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.gluon.Parameter;
import dev.hadron.gluon.internal.Require;
import dev.hadron.ops.Nn;

/** Normalizes each group of channels of each sample of (batch, channels, ...) data. */
public final class GroupNorm extends Norm<GroupNorm> {
  private static final String NAME = "GroupNorm";

  private final int groups;
  private final boolean isPerGroup;

  private GroupNorm(Settings settings, int groups, boolean isPerGroup) {
    super(settings, isPerGroup ? groups : settings.channels());
    this.groups = groups;
    this.isPerGroup = isPerGroup;
    if (settings.channels() != Parameter.DEFERRED) {
      requireDivisible(settings.channels());
    }
  }

  /** Returns a layer with this many groups, which must divide the channels. */
  public static GroupNorm of(int groups) {
    return new GroupNorm(
        Settings.of(NAME), Require.atLeast(NAME, "number of groups", groups, 1), false);
  }

  /** Has one gamma and one beta for each group, not each channel, as the files of MXNet 1 do. */
  public GroupNorm parametersPerGroup() {
    return new GroupNorm(settings, groups, true);
  }

  @Override
  GroupNorm with(Settings changed) {
    return new GroupNorm(changed, groups, isPerGroup);
  }

  @Override
  protected NDArray forward(NDArray x) {
    Shape shape = channelsOf(x, 1);
    requireDivisible(shape.size());
    if (!isPerGroup) {
      return Nn.groupNorm(x, gamma.data(shape), beta.data(shape), groups, settings.epsilon());
    }
    long members = shape.size() / groups;
    try (NDArray scale = gamma.data().repeat(members, 0);
        NDArray shift = beta.data().repeat(members, 0)) {
      return Nn.groupNorm(x, scale, shift, groups, settings.epsilon());
    }
  }

  private void requireDivisible(long channels) {
    require(
        channels % groups == 0,
        "%s: %d groups must divide the %d channels",
        NAME,
        groups,
        channels);
  }
}
