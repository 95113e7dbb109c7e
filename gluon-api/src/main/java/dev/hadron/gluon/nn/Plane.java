package dev.hadron.gluon.nn;

import dev.hadron.gluon.internal.Require;
import dev.hadron.internal.ir.primitive.Window;
import dev.hadron.internal.ops.nn.Sliding;
import java.util.List;

/** Builds the settings of a window that slides over height and width. */
final class Plane {
  private static final List<Integer> ONES = List.of(1, 1);

  private Plane() {}

  /** A window with stride 1, and no padding or dilation. */
  static Sliding window(String owner, int height, int width) {
    return new Sliding(
        new Window(pair(owner, "window's size", height, width, 1), ONES, ONES), List.of(0, 0));
  }

  static Sliding withStride(String owner, Sliding sliding, int height, int width) {
    Window window = sliding.window();
    return new Sliding(
        new Window(window.size(), pair(owner, "stride", height, width, 1), window.dilation()),
        sliding.padding());
  }

  static Sliding withDilation(String owner, Sliding sliding, int height, int width) {
    Window window = sliding.window();
    return new Sliding(
        new Window(window.size(), window.stride(), pair(owner, "dilation", height, width, 1)),
        sliding.padding());
  }

  static Sliding withPadding(String owner, Sliding sliding, int height, int width) {
    return new Sliding(sliding.window(), pair(owner, "padding", height, width, 0));
  }

  private static List<Integer> pair(
      String owner, String setting, int height, int width, int least) {
    return List.of(
        Require.atLeast(owner, setting, height, least),
        Require.atLeast(owner, setting, width, least));
  }
}
