package dev.hadron.internal.ir.primitive;

import dev.hadron.internal.ir.TensorType;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * An array that is part of a graph, such as a table of weights. The buffer is never written or
 * moved.
 */
public record Literal(TensorType type, ByteBuffer bytes) implements Primitive {
  @Override
  public List<TensorType> infer(List<TensorType> inputs) {
    return List.of(type);
  }
}
