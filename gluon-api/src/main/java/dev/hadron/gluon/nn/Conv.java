package dev.hadron.gluon.nn;

import static dev.hadron.internal.ops.Refusals.require;
import static java.util.Objects.requireNonNull;

import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.gluon.Initializer;
import dev.hadron.gluon.Layer;
import dev.hadron.gluon.Parameter;
import dev.hadron.gluon.internal.Require;
import dev.hadron.internal.ir.Op;
import dev.hadron.internal.ops.Handles;
import dev.hadron.internal.ops.Ops;
import dev.hadron.internal.ops.nn.Convolution;
import dev.hadron.internal.ops.nn.Deconvolution;
import dev.hadron.internal.ops.nn.Sliding;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Convolution of (batch, channels, ...) data, with parameters {@code weight} (filters, channels /
 * groups, window...) and {@code bias}. The first input decides the number of channels. A setting
 * takes a number for each spatial axis, or one for all.
 *
 * @param <C> the layer's own class
 */
public abstract class Conv<C extends Conv<C>> extends Layer {
  /**
   * All that makes a layer.
   *
   * @param extra the output padding if it is transposed, and otherwise empty
   */
  record Settings(
      int filters,
      long channels,
      Convolution op,
      List<Integer> extra,
      boolean hasBias,
      @Nullable Activation activation) {
    static Settings of(int rank, int filters, int... size) {
      String name = name(rank);
      return new Settings(
          Require.atLeast(name, "number of filters", filters, 1),
          Parameter.DEFERRED,
          new Convolution(Windows.of(name, rank, size), 1),
          List.of(),
          true,
          null);
    }

    private static String name(int rank) {
      return "Conv" + rank + "D";
    }
  }

  private final String name;
  private final int filters;
  private final long channels;
  private final Convolution op;
  private final List<Integer> extra;
  private final @Nullable Activation activation;
  private final Parameter weight;
  private final @Nullable Parameter bias;

  Conv(Settings settings) {
    filters = settings.filters;
    channels = settings.channels;
    op = settings.op;
    extra = settings.extra;
    activation = settings.activation;
    name = Settings.name(rank());
    boolean isDeferred = channels == Parameter.DEFERRED;
    require(
        filters % op.groups() == 0 && (isDeferred || channels % op.groups() == 0),
        "%s: %d groups must divide the %d filters%s",
        name,
        op.groups(),
        filters,
        isDeferred ? "" : " and the " + channels + " channels");
    weight = parameter("weight", Parameter.of(weightSizes(channels)));
    bias =
        settings.hasBias ? parameter("bias", Parameter.of(Initializer.constant(0), filters)) : null;
  }

  abstract C with(Settings changed);

  private C with(long inChannels, Convolution convolution, List<Integer> outputPadding) {
    return with(
        new Settings(filters, inChannels, convolution, outputPadding, bias != null, activation));
  }

  private C with(Sliding sliding) {
    return with(channels, new Convolution(sliding, op.groups()), extra);
  }

  /** Sets the step between windows, 1 by default. */
  public final C stride(int... stride) {
    return with(Windows.withStride(name, op.sliding(), stride));
  }

  /** Sets the zeros added on each side, 0 by default. */
  public final C padding(int... padding) {
    return with(Windows.withPadding(name, op.sliding(), padding));
  }

  /** Sets the distance between a filter's taps, 1 by default. */
  public final C dilation(int... dilation) {
    return with(Windows.withDilation(name, op.sliding(), dilation));
  }

  /** Splits the channels and the filters into groups that do not mix, 1 by default. */
  public final C groups(int groups) {
    return with(
        channels,
        new Convolution(op.sliding(), Require.atLeast(name, "number of groups", groups, 1)),
        extra);
  }

  /** Sets the number of input channels, so that the weight exists before the first call. */
  public final C inChannels(int count) {
    return with(Require.atLeast(name, "number of channels", count, 1), op, extra);
  }

  /**
   * Makes it the transposed convolution, in which an axis of n becomes {@code (n - 1) stride +
   * dilation (size - 1) + 1 - 2 padding}. The weight is then (channels, filters / groups,
   * window...).
   */
  public final C transposed() {
    return transposed(0);
  }

  /**
   * As {@link #transposed()}, with each axis longer by its output padding, which must be below the
   * stride.
   */
  public final C transposed(int... outputPadding) {
    return with(channels, op, Windows.perAxis(name, "output padding", rank(), outputPadding, 0));
  }

  /** Leaves the bias out. */
  public final C noBias() {
    return with(new Settings(filters, channels, op, extra, false, activation));
  }

  /** Applies an activation to the result. */
  public final C activation(Activation activation) {
    return with(
        new Settings(
            filters, channels, op, extra, bias != null, requireNonNull(activation, "activation")));
  }

  @Override
  protected final NDArray forward(NDArray x) {
    Op convolution = extra.isEmpty() ? op : new Deconvolution(op, extra);
    NDArray w = weight.data(weightShape(x));
    NDArray y =
        bias == null ? Ops.apply(convolution, x, w) : Ops.apply(convolution, x, w, bias.data());
    return activation == null ? y : activation.consume(y);
  }

  /** Checks the data first, so that a bad input cannot settle a deferred size. */
  private Shape weightShape(NDArray x) {
    if (extra.isEmpty()) {
      return op.weightShape(Handles.type(x), filters);
    }
    op.sliding().requireData(op, Handles.type(x));
    require(
        x.shape().get(1) % op.groups() == 0,
        "%s: %d groups must divide the channels of data %s",
        name,
        op.groups(),
        x.shape());
    return Shape.of(weightSizes(x.shape().get(1)));
  }

  private long[] weightSizes(long inChannels) {
    LongStream leading =
        extra.isEmpty()
            ? LongStream.of(
                filters, inChannels == Parameter.DEFERRED ? inChannels : inChannels / op.groups())
            : LongStream.of(inChannels, filters / op.groups());
    return LongStream.concat(leading, Arrays.stream(op.sliding().window().shape().toArray()))
        .toArray();
  }

  private int rank() {
    return op.sliding().window().rank();
  }
}
