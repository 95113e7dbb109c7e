package dev.hadron.internal.ir;

import static java.util.Objects.requireNonNull;

import dev.hadron.DType;
import dev.hadron.Shape;

/** All that is known of an array without its values. */
public record TensorType(DType dtype, Shape shape) {
  public TensorType {
    requireNonNull(dtype, "dtype");
    requireNonNull(shape, "shape");
  }

  public TensorType with(Shape other) {
    return new TensorType(dtype, other);
  }

  public TensorType with(DType other) {
    return new TensorType(other, shape);
  }

  public int rank() {
    return shape.rank();
  }

  public long size() {
    return shape.size();
  }

  public long bytes() {
    return shape.size() * dtype.bytes();
  }

  @Override
  public String toString() {
    return dtype + " " + shape;
  }
}
