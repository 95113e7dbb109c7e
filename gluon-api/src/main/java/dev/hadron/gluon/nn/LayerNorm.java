package dev.hadron.gluon.nn;

import dev.hadron.NDArray;
import dev.hadron.Scope;
import dev.hadron.Shape;
import dev.hadron.ops.Nn;
import java.util.function.UnaryOperator;

/** Normalizes along one axis, whose positions are the channels. */
public final class LayerNorm extends Norm<LayerNorm> {
  private final int axis;

  private LayerNorm(Settings settings, int axis) {
    super(settings, settings.channels());
    this.axis = axis;
  }

  /** Returns a layer that normalizes along the last axis. */
  public static LayerNorm of() {
    return new LayerNorm(Settings.of("LayerNorm"), -1);
  }

  /** Sets the axis. A negative one counts from the end. */
  public LayerNorm axis(int axis) {
    return new LayerNorm(settings, axis);
  }

  @Override
  LayerNorm with(Settings changed) {
    return new LayerNorm(changed, axis);
  }

  @Override
  protected NDArray forward(NDArray x) {
    Shape shape = channelsOf(x, axis);
    UnaryOperator<NDArray> alongLast =
        data -> Nn.layerNorm(data, gamma.data(shape), beta.data(shape), settings.epsilon());
    return axis == -1
        ? alongLast.apply(x)
        : Scope.call(() -> alongLast.apply(x.swapAxes(axis, -1)).swapAxes(axis, -1));
  }
}
