package dev.hadron.gluon.nn;

import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.gluon.Initializer;
import dev.hadron.gluon.Layer;
import dev.hadron.gluon.Parameter;
import dev.hadron.gluon.internal.MxnetCall;
import dev.hadron.internal.ir.Shapes;

/** A leaky relu whose slope, the parameter {@code alpha}, starts at 0.25 and is learned. */
public final class PRelu extends Layer {
  private final boolean isPerChannel;
  private final Parameter alpha;

  private PRelu(boolean isPerChannel) {
    this.isPerChannel = isPerChannel;
    alpha =
        parameter(
            "alpha",
            Parameter.of(Initializer.constant(0.25), isPerChannel ? Parameter.DEFERRED : 1));
  }

  /** Returns a layer with one slope. */
  public static PRelu of() {
    return new PRelu(false);
  }

  /** Returns a layer with a slope for each channel, on axis 1. */
  public static PRelu perChannel() {
    return new PRelu(true);
  }

  @Override
  protected NDArray forward(NDArray x) {
    long count = isPerChannel ? x.shape().get(Shapes.axis("PRelu", x.shape(), 1)) : 1;
    return MxnetCall.of("LeakyReLU").with("act_type", "prelu").on(x, alpha.data(Shape.of(count)));
  }
}
