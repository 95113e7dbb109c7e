package dev.hadron.gluon.nn;

import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.gluon.Layer;
import dev.hadron.internal.ir.Shapes;

/** Keeps the first axis, and joins the others into one. */
public final class Flatten extends Layer {
  private Flatten() {}

  /** Returns the layer. */
  public static Flatten of() {
    return new Flatten();
  }

  @Override
  protected NDArray forward(NDArray x) {
    Shape shape = x.shape();
    if (shape.rank() == 0) {
      throw new IllegalArgumentException(
          "Flatten: data needs an axis for the batch, but it has rank 0");
    }
    return x.reshape(shape.get(0), Shapes.part(shape, 1, shape.rank()).size());
  }
}
