package dev.hadron.gluon;

import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.gluon.internal.Require;
import dev.hadron.internal.ir.Shapes;
import dev.hadron.ops.Sampling;

/** Makes a parameter's first values. */
@FunctionalInterface
public interface Initializer {
  /** Returns an array of this shape. */
  NDArray create(Shape shape);

  /** Gives every element one value. */
  static Initializer constant(double value) {
    return shape -> NDArray.full(shape, value, DType.FLOAT32);
  }

  /** Draws evenly between {@code -bound} and {@code bound}. */
  static Initializer uniform(double bound) {
    Require.atLeast("Initializer.uniform", "bound", bound, 0);
    return shape -> Sampling.uniform(-bound, bound, shape);
  }

  /** Draws from the normal distribution with mean 0 and this standard deviation. */
  static Initializer normal(double deviation) {
    Require.atLeast("Initializer.normal", "deviation", deviation, 0);
    return shape -> Sampling.normal(0, deviation, shape);
  }

  /**
   * Draws evenly within {@code sqrt(6 / (fanIn + fanOut))}, for a weight of shape (outputs, inputs,
   * ...).
   */
  static Initializer xavier() {
    return shape -> {
      if (shape.rank() < 2) {
        throw new IllegalArgumentException(
            "Initializer.xavier: a weight needs at least two axes, but its shape is "
                + shape
                + ". Give that parameter an initializer of its own.");
      }
      long fans = (shape.get(0) + shape.get(1)) * Shapes.part(shape, 2, shape.rank()).size();
      return uniform(Math.sqrt(6.0 / Math.max(1, fans))).create(shape);
    };
  }
}
