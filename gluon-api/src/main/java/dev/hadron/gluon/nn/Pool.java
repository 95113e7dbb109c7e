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
 * Pooling of (batch, channels, ...) data, over as many spatial axes as the window has sizes. By
 * default the windows neither overlap nor leave gaps. A setting takes a number for each spatial
 * axis, or one for all. {@link MaxPool2D} and {@link AvgPool2D} are shorthands for images.
 */
public final class Pool extends Layer {
  private static final String NAME = "Pooling";

  private final Pooling op;
  private final boolean roundsUp;

  private Pool(Pooling op, boolean roundsUp) {
    this.op = op;
    this.roundsUp = roundsUp;
  }

  /**
   * Returns a layer that takes each window's largest element. As in MXNet, NaN is passed over, and
   * the first of tied elements gets the gradient.
   */
  public static Pool max(int... size) {
    return tiling(Pooling.Kind.MAX, size);
  }

  /**
   * Returns a layer that takes each window's mean. As in Gluon, padding counts as zeros by default.
   */
  public static Pool average(int... size) {
    return tiling(Pooling.Kind.AVERAGE, size);
  }

  private static Pool tiling(Pooling.Kind kind, int... size) {
    return new Pool(new Pooling(kind, Windows.of(NAME, size.length, size)), false).stride(size);
  }

  /** Sets the step between windows. */
  public Pool stride(int... stride) {
    return new Pool(
        new Pooling(op.kind(), Windows.withStride(NAME, op.sliding(), stride)), roundsUp);
  }

  /** Sets the padding on each side, which must be less than the window's size; 0 by default. */
  public Pool padding(int... padding) {
    Sliding padded = Windows.withPadding(NAME, op.sliding(), padding);
    List<Integer> size = padded.window().size();
    require(
        IntStream.range(0, size.size())
            .allMatch(axis -> padded.padding().get(axis) < size.get(axis)),
        "%s: the padding must be less than the window's size, %s, but it is %s",
        NAME,
        size,
        padded.padding());
    return new Pool(new Pooling(op.kind(), padded), roundsUp);
  }

  /** Rounds the number of windows up, so that the last may hang over the end. */
  public Pool ceilMode() {
    return new Pool(op, true);
  }

  /** Pools a window's data alone, as a maximum always does. */
  public Pool excludePadding() {
    return new Pool(
        op.kind() == Pooling.Kind.MAX
            ? op
            : new Pooling(Pooling.Kind.AVERAGE_OF_DATA, op.sliding()),
        roundsUp);
  }

  @Override
  protected NDArray forward(NDArray x) {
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
