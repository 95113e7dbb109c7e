package dev.hadron.gluon;

import static dev.hadron.internal.ops.Refusals.require;

import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.gluon.internal.Require;
import dev.hadron.ops.Sampling;

/** Makes a parameter's first values. The built-in ones make float32, which it converts. */
@FunctionalInterface
public interface Initializer {
  /** Returns an array of this shape. */
  NDArray create(Shape shape);

  /** Gives every element one value. */
  static Initializer constant(double value) {
    return shape -> NDArray.full(shape, value, DType.FLOAT32);
  }

  /** Gives every element 0. */
  static Initializer zeros() {
    return constant(0);
  }

  /** Gives every element 1. */
  static Initializer ones() {
    return constant(1);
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
   * ...). That is magnitude 3, and the average of the two fans.
   */
  static Xavier xavier() {
    return Xavier.of();
  }

  /**
   * Draws from the normal distribution, with the average of the two fans and magnitude {@code 2 /
   * (1 + slope²)}, for a rectifier with this slope below zero.
   */
  static Xavier msraPrelu(double slope) {
    return Xavier.msraPrelu(slope);
  }

  /** Draws from the normal distribution with variance {@code 2 / fanIn}, which suits ReLU. */
  static Xavier he() {
    return Xavier.msraPrelu(0).fanIn();
  }

  /**
   * Draws a weight that, as a matrix (outputs, everything else), has orthogonal rows of this
   * length; or columns, if they are fewer.
   */
  static Initializer orthogonal(double scale) {
    Require.positive("Initializer.orthogonal", "scale", scale);
    return shape -> StructuredWeights.orthogonal(shape, scale);
  }

  /** Fills each kernel of a transposed 2-D convolution with the filter for bilinear upsampling. */
  static Initializer bilinear() {
    return StructuredWeights::bilinear;
  }

  /** Fills an LSTM's bias with zeros, but for the forget gate, the second of its four parts. */
  static Initializer lstmBias(double forgetBias) {
    require(
        Double.isFinite(forgetBias),
        "Initializer.lstmBias: the forget bias must be finite, but it is %s",
        forgetBias);
    return shape -> StructuredWeights.lstmBias(shape, forgetBias);
  }
}
