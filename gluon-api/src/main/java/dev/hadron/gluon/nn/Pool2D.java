package dev.hadron.gluon.nn;

import dev.hadron.NDArray;
import dev.hadron.gluon.Layer;
import dev.hadron.internal.ops.Ops;
import dev.hadron.internal.ops.nn.Pooling;
import java.util.List;

/**
 * Pooling of (batch, channels, height, width) data. By default the windows neither overlap nor
 * leave gaps. Pairs of settings are (height, width).
 *
 * @param <P> the layer's own class
 */
public abstract sealed class Pool2D<P extends Pool2D<P>> extends Layer
    permits MaxPool2D, AvgPool2D {
  private static final String NAME = "Pooling";

  final Pooling op;

  Pool2D(Pooling op) {
    this.op = op;
  }

  static Pooling tiling(Pooling.Kind kind, int height, int width) {
    return new Pooling(
        kind, Plane.withStride(NAME, Plane.window(NAME, height, width), height, width));
  }

  abstract P with(Pooling changed);

  /** Sets the step between windows on both axes. */
  public final P stride(int both) {
    return stride(both, both);
  }

  /** Sets the step between windows. */
  public final P stride(int height, int width) {
    return with(new Pooling(op.kind(), Plane.withStride(NAME, op.sliding(), height, width)));
  }

  /** Sets the padding on every side, 0 by default. */
  public final P padding(int both) {
    return padding(both, both);
  }

  /** Sets the padding on each side, which must be less than the window's size. */
  public final P padding(int height, int width) {
    List<Integer> size = op.sliding().window().size();
    if (height >= size.get(0) || width >= size.get(1)) {
      throw new IllegalArgumentException(
          NAME
              + ": the padding must be less than the window's size, "
              + size
              + ", but it is "
              + List.of(height, width));
    }
    return with(new Pooling(op.kind(), Plane.withPadding(NAME, op.sliding(), height, width)));
  }

  @Override
  protected final NDArray forward(NDArray x) {
    return Ops.apply(op, x);
  }
}
