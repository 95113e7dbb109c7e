package dev.hadron.gluon.nn;

import dev.hadron.NDArray;
import dev.hadron.Scope;
import dev.hadron.gluon.Layer;
import java.util.List;

/**
 * Pads both ends of the spatial axes of (batch, channels, ...) data. Widths are one for each axis,
 * or one for all.
 */
public final class Padding extends Layer {
  private static final String NAME = "Padding";

  private interface Border {
    NDArray add(NDArray x, int axis, long before, long after);
  }

  private final Border border;
  private final List<Integer> before;
  private final List<Integer> after;

  private Padding(Border border, List<Integer> before, List<Integer> after) {
    this.border = border;
    this.before = before;
    this.after = after;
  }

  private static Padding of(Border border, int... widths) {
    List<Integer> both = Windows.checked(NAME, "width", widths, 0);
    return new Padding(border, both, both);
  }

  /** Returns a layer that pads with zeros. */
  public static Padding zeros(int... widths) {
    return constant(0, widths);
  }

  /** Returns a layer that pads with a value. */
  public static Padding constant(double value, int... widths) {
    return of((x, axis, before, after) -> x.pad(axis, before, after, value), widths);
  }

  /** Returns a layer that repeats the outermost elements. */
  public static Padding edge(int... widths) {
    return of(NDArray::padWithEdge, widths);
  }

  /** Returns a layer that mirrors the data about its outermost elements. */
  public static Padding reflection(int... widths) {
    return of(NDArray::padWithReflection, widths);
  }

  /** Sets other widths for the far ends. With 0, a convolution that follows is causal. */
  public Padding after(int... widths) {
    return new Padding(border, before, Windows.checked(NAME, "width", widths, 0));
  }

  @Override
  protected NDArray forward(NDArray x) {
    int rank = Windows.spatialRank(NAME, x);
    List<Integer> near = Windows.spread(NAME, "width", rank, before);
    List<Integer> far = Windows.spread(NAME, "width", rank, after);
    return Scope.call(
        () -> {
          NDArray padded = x;
          for (int i = 0; i < rank; i++) {
            padded = border.add(padded, 2 + i, near.get(i), far.get(i));
          }
          return padded;
        });
  }
}
