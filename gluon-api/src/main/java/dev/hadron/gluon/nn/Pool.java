package dev.hadron.gluon.nn;

import static dev.hadron.internal.ops.Refusals.require;

import dev.hadron.NDArray;
import dev.hadron.gluon.Layer;
import dev.hadron.gluon.internal.MxnetCall;
import dev.hadron.internal.ir.primitive.Window;
import dev.hadron.internal.ops.Ops;
import dev.hadron.internal.ops.nn.Pooling;
import dev.hadron.internal.ops.nn.Sliding;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Pooling of (batch, channels, ...) data. By default the windows neither overlap nor leave gaps. A
 * setting takes a number for each spatial axis, or one for all. As in MXNet, a maximum passes over
 * NaN, and the first of tied elements gets the gradient.
 *
 * @param <P> the layer's own class
 */
public abstract class Pool<P extends Pool<P>> extends Layer {
  private static final String NAME = "Pooling";

  /** All that makes a layer. */
  record Settings(Pooling op, boolean roundsUp) {
    static Settings of(Pooling.Kind kind, int... size) {
      return new Settings(
          new Pooling(kind, Windows.withStride(NAME, Windows.of(NAME, size.length, size), size)),
          false);
    }
  }

  private final Pooling op;
  private final boolean roundsUp;

  Pool(Settings settings) {
    op = settings.op;
    roundsUp = settings.roundsUp;
  }

  abstract P with(Settings changed);

  final P with(Pooling.Kind kind) {
    return with(new Settings(new Pooling(kind, op.sliding()), roundsUp));
  }

  private P with(Sliding sliding) {
    return with(new Settings(new Pooling(op.kind(), sliding), roundsUp));
  }

  /** Sets the step between windows. */
  public final P stride(int... stride) {
    return with(Windows.withStride(NAME, op.sliding(), stride));
  }

  /** Sets the padding on each side, which must be less than the window's size; 0 by default. */
  public final P padding(int... padding) {
    Sliding padded = Windows.withPadding(NAME, op.sliding(), padding);
    List<Integer> size = padded.window().size();
    require(
        IntStream.range(0, size.size())
            .allMatch(axis -> padded.padding().get(axis) < size.get(axis)),
        "%s: the padding must be less than the window's size, %s, but it is %s",
        NAME,
        size,
        padded.padding());
    return with(padded);
  }

  /** Rounds the number of windows up, so that the last may hang over the end. */
  public final P ceilMode() {
    return with(new Settings(op, true));
  }

  @Override
  protected final NDArray forward(NDArray x) {
    if (!roundsUp) {
      return Ops.apply(op, x);
    }
    // By name, so that an export rounds up at every size.
    Window window = op.sliding().window();
    return MxnetCall.of(NAME)
        .with("kernel", window.size())
        .with("stride", window.stride())
        .with("pad", op.sliding().padding())
        .with("pool_type", op.kind() == Pooling.Kind.MAX ? "max" : "avg")
        .with("count_include_pad", op.kind() == Pooling.Kind.AVERAGE)
        .with("pooling_convention", "full")
        .on(x);
  }
}
