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
  private final Parameter alpha;

  private PRelu(long slopes) {
    alpha = parameter("alpha", Parameter.of(Initializer.constant(0.25), slopes));
  }

  /** Returns a layer with one slope. */
  public static PRelu of() {
    return new PRelu(1);
  }

  /** Returns a layer with a slope for each channel, on axis 1. */
  public static PRelu perChannel() {
    return new PRelu(Parameter.DEFERRED);
  }

  @Override
  protected NDArray forward(NDArray x) {
    NDArray slopes =
        alpha.hasData()
            ? alpha.data()
            : alpha.data(Shape.of(x.shape().get(Shapes.axis("PRelu", x.shape(), 1))));
    return MxnetCall.of("LeakyReLU").with("act_type", "prelu").on(x, slopes);
  }
}
