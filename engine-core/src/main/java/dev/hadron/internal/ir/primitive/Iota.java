package dev.hadron.internal.ir.primitive;

import dev.hadron.DType;
import dev.hadron.Shape;
import dev.hadron.internal.ir.TensorType;
import java.util.List;

/** The int64 numbers from 0 up to {@code length}. */
public record Iota(long length) implements Primitive {
  @Override
  public String name() {
    return "arange";
  }

  @Override
  public List<TensorType> infer(List<TensorType> inputs) {
    return List.of(new TensorType(DType.INT64, Shape.of(length)));
  }
}
