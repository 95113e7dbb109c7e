package dev.hadron.ops;

import dev.hadron.internal.ir.primitive.Window;
import dev.hadron.internal.ops.Refusals;
import dev.hadron.internal.ops.nn.Sliding;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a convolution or a pool moves over the spatial axes. Each setting takes one number for every
 * axis, or one for all. Immutable.
 *
 * {@snippet :
 * SlidingWindow.of(3, 3).stride(2).padding(1)
 * }
 */
public final class SlidingWindow {
  final Sliding sliding;

  private SlidingWindow(
      List<Integer> size, List<Integer> stride, List<Integer> dilation, List<Integer> padding) {
    sliding = new Sliding(new Window(size, stride, dilation), padding);
  }

  /**
   * Returns a window with a size for each spatial axis, a stride of 1, and no padding or dilation.
   */
  public static SlidingWindow of(int... size) {
    Refusals.require(size.length > 0, "a window needs a size for at least one axis");
    List<Integer> ones = Collections.nCopies(size.length, 1);
    return new SlidingWindow(
        Arrays.stream(size).boxed().toList(), ones, ones, Collections.nCopies(size.length, 0));
  }

  /** Sets the distance between windows. */
  public SlidingWindow stride(int... stride) {
    return new SlidingWindow(
        sliding.window().size(), perAxis(stride), sliding.window().dilation(), sliding.padding());
  }

  /** Sets the distance between a window's taps. Pools take none but 1. */
  public SlidingWindow dilation(int... dilation) {
    return new SlidingWindow(
        sliding.window().size(), sliding.window().stride(), perAxis(dilation), sliding.padding());
  }

  /** Sets the padding on both sides. */
  public SlidingWindow padding(int... padding) {
    return new SlidingWindow(
        sliding.window().size(),
        sliding.window().stride(),
        sliding.window().dilation(),
        perAxis(padding));
  }

  private List<Integer> perAxis(int... values) {
    return values.length == 1
        ? Collections.nCopies(sliding.window().rank(), values[0])
        : Arrays.stream(values).boxed().toList();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof SlidingWindow window && sliding.equals(window.sliding);
  }

  @Override
  public int hashCode() {
    return sliding.hashCode();
  }

  @Override
  public String toString() {
    return sliding.window() + " with padding " + sliding.padding();
  }
}
