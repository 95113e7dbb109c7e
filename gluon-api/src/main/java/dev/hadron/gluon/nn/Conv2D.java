package dev.hadron.gluon.nn;

import dev.hadron.NDArray;
import dev.hadron.gluon.Initializer;
import dev.hadron.gluon.Layer;
import dev.hadron.gluon.Parameter;
import dev.hadron.gluon.internal.Require;
import dev.hadron.internal.ops.Handles;
import dev.hadron.internal.ops.Ops;
import dev.hadron.internal.ops.nn.Convolution;
import dev.hadron.internal.ops.nn.Sliding;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Convolution of (batch, channels, height, width) data, with parameters {@code weight} (filters,
 * channels / groups, height, width) and {@code bias}. Pairs of settings are (height, width).
 */
public final class Conv2D extends Layer {
  private static final String NAME = "Conv2D";

  private final int filters;
  private final long channels;
  private final Convolution op;
  private final Parameter weight;
  private final @Nullable Parameter bias;

  private Conv2D(int filters, long channels, Convolution op, boolean hasBias) {
    this.filters = Require.atLeast(NAME, "number of filters", filters, 1);
    this.channels = channels;
    this.op = op;
    boolean isDeferred = channels == Parameter.DEFERRED;
    if (filters % op.groups() != 0 || (!isDeferred && channels % op.groups() != 0)) {
      throw new IllegalArgumentException(
          NAME
              + ": "
              + op.groups()
              + " groups must divide the "
              + filters
              + " filters"
              + (isDeferred ? "" : " and the " + channels + " channels"));
    }
    List<Integer> size = op.sliding().window().size();
    weight =
        parameter(
            "weight",
            Parameter.of(
                filters, isDeferred ? channels : channels / op.groups(), size.get(0), size.get(1)));
    bias = hasBias ? parameter("bias", Parameter.of(Initializer.constant(0), filters)) : null;
  }

  /** Returns a layer of square filters. The first input decides the number of channels. */
  public static Conv2D of(int filters, int size) {
    return of(filters, size, size);
  }

  /** Returns a layer of filters of this height and width. */
  public static Conv2D of(int filters, int height, int width) {
    return new Conv2D(
        filters, Parameter.DEFERRED, new Convolution(Plane.window(NAME, height, width), 1), true);
  }

  /** Sets the step between windows, on both axes; 1 by default. */
  public Conv2D stride(int both) {
    return stride(both, both);
  }

  /** Sets the step between windows. */
  public Conv2D stride(int height, int width) {
    return with(Plane.withStride(NAME, op.sliding(), height, width));
  }

  /** Sets the zeros added on each side, on both axes; 0 by default. */
  public Conv2D padding(int both) {
    return padding(both, both);
  }

  /** Sets the zeros added on each side. */
  public Conv2D padding(int height, int width) {
    return with(Plane.withPadding(NAME, op.sliding(), height, width));
  }

  /** Sets the distance between a filter's taps, on both axes; 1 by default. */
  public Conv2D dilation(int both) {
    return dilation(both, both);
  }

  /** Sets the distance between a filter's taps. */
  public Conv2D dilation(int height, int width) {
    return with(Plane.withDilation(NAME, op.sliding(), height, width));
  }

  /** Splits the channels and the filters into groups that do not mix, 1 by default. */
  public Conv2D groups(int groups) {
    return new Conv2D(
        filters,
        channels,
        new Convolution(op.sliding(), Require.atLeast(NAME, "number of groups", groups, 1)),
        bias != null);
  }

  /** Sets the number of input channels, so that the weight exists before the first call. */
  public Conv2D inChannels(int count) {
    return new Conv2D(
        filters, Require.atLeast(NAME, "number of channels", count, 1), op, bias != null);
  }

  /** Leaves the bias out. */
  public Conv2D noBias() {
    return new Conv2D(filters, channels, op, false);
  }

  private Conv2D with(Sliding sliding) {
    return new Conv2D(filters, channels, new Convolution(sliding, op.groups()), bias != null);
  }

  @Override
  protected NDArray forward(NDArray x) {
    NDArray w = weight.data(op.weightShape(Handles.type(x), filters));
    return bias == null ? Ops.apply(op, x, w) : Ops.apply(op, x, w, bias.data());
  }
}
