package dev.hadron.gluon.nn;

import static dev.hadron.internal.ops.Refusals.require;

import dev.hadron.NDArray;
import dev.hadron.NDArrays;
import dev.hadron.gluon.Layer;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Layers that are all applied to the input, with their results joined along an axis. They are named
 * 0, 1 and so on.
 */
public final class Concatenate extends Layer {
  private final int axis;
  private final List<Layer> branches;

  private Concatenate(int axis, List<Layer> branches) {
    require(!branches.isEmpty(), "Concatenate: it needs at least one layer");
    this.axis = axis;
    this.branches = branches;
    IntStream.range(0, branches.size()).forEach(i -> child(Integer.toString(i), branches.get(i)));
  }

  /** Returns these layers side by side. */
  public static Concatenate of(int axis, Layer... branches) {
    return new Concatenate(axis, List.of(branches));
  }

  @Override
  protected NDArray forward(NDArray x) {
    return NDArrays.concat(branches.stream().map(branch -> branch.apply(x)).toList(), axis);
  }
}
