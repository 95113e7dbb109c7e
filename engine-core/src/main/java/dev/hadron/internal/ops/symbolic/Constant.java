package dev.hadron.internal.ops.symbolic;

import static dev.hadron.internal.ops.Refusals.require;

import dev.hadron.NDArray;
import dev.hadron.internal.ir.TensorType;
import dev.hadron.internal.ir.primitive.Literal;
import dev.hadron.internal.ops.Handles;
import dev.hadron.internal.ops.Ops;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.List;

/** An array whose values are part of the graph, on the Java heap. */
public record Constant(Literal literal) implements Operation {
  /** Copies a stored array. */
  public static Constant of(NDArray array) {
    TensorType type = Handles.type(array);
    require(
        type.bytes() < Integer.MAX_VALUE / 2,
        "a constant of a graph must be below 1 GB, but this is %s",
        type);
    ByteBuffer bytes = ByteBuffer.allocate((int) type.bytes());
    array.copyTo(MemorySegment.ofBuffer(bytes));
    return new Constant(new Literal(type, bytes));
  }

  @Override
  public String name() {
    return "constant";
  }

  @Override
  public List<NDArray> apply(List<NDArray> inputs) {
    return List.of(Ops.apply(literal));
  }
}
