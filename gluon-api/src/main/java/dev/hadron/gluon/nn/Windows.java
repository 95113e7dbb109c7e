package dev.hadron.gluon.nn;

import static dev.hadron.internal.ops.Refusals.require;
import static dev.hadron.internal.ops.Refusals.requireRankAtLeast;

import dev.hadron.NDArray;
import dev.hadron.gluon.internal.Require;
import dev.hadron.internal.ir.primitive.Window;
import dev.hadron.internal.ops.nn.Sliding;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** Builds the settings of a sliding window. Each takes a number for every axis, or one for all. */
final class Windows {
  private Windows() {}

  /** A window with stride 1, and no padding or dilation. */
  static Sliding of(String owner, int rank, int... size) {
    List<Integer> ones = Collections.nCopies(rank, 1);
    return new Sliding(
        new Window(perAxis(owner, "window's size", rank, size, 1), ones, ones),
        Collections.nCopies(rank, 0));
  }

  static Sliding withStride(String owner, Sliding sliding, int... stride) {
    Window window = sliding.window();
    return new Sliding(
        new Window(
            window.size(), perAxis(owner, "stride", window.rank(), stride, 1), window.dilation()),
        sliding.padding());
  }

  static Sliding withDilation(String owner, Sliding sliding, int... dilation) {
    Window window = sliding.window();
    return new Sliding(
        new Window(
            window.size(), window.stride(), perAxis(owner, "dilation", window.rank(), dilation, 1)),
        sliding.padding());
  }

  static Sliding withPadding(String owner, Sliding sliding, int... padding) {
    return new Sliding(
        sliding.window(), perAxis(owner, "padding", sliding.window().rank(), padding, 0));
  }

  static List<Integer> perAxis(String owner, String setting, int rank, int[] values, int least) {
    return spread(owner, setting, rank, checked(owner, setting, values, least));
  }

  /** For a layer that learns the number of axes from its input. */
  static List<Integer> checked(String owner, String setting, int[] values, int least) {
    require(values.length > 0, "%s: the %s needs at least one number", owner, setting);
    return Arrays.stream(values)
        .mapToObj(value -> Require.atLeast(owner, setting, value, least))
        .toList();
  }

  static List<Integer> spread(String owner, String setting, int rank, List<Integer> values) {
    require(
        values.size() == 1 || values.size() == rank,
        "%s: the %s must be one number, or one for each of %d spatial axes, but it is %s",
        owner,
        setting,
        rank,
        values);
    return values.size() == rank ? values : Collections.nCopies(rank, values.getFirst());
  }

  /** The number of axes after the batch and the channels, which must be at least one. */
  static int spatialRank(String owner, NDArray x) {
    requireRankAtLeast(owner + ": data (batch, channels, ...)", x, 3);
    return x.shape().rank() - 2;
  }
}
