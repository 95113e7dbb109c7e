package dev.hadron.internal.symbol.export;

import dev.hadron.DType;
import dev.hadron.internal.ops.symbolic.Port;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A value of the graph that is being written. MXNet has no scalars and few operators on bool, so
 * there a scalar has shape (1), and bool is float32.
 *
 * @param dtype as it is in the written graph
 * @param shape as it is in the traces
 * @param number its value, if it is a scalar that is the same in every trace
 */
record Term(Port port, DType dtype, List<Extent> shape, @Nullable Double number) {
  Term(Port port, DType dtype, List<Extent> shape) {
    this(port, carrier(dtype), shape, null);
  }

  static DType carrier(DType dtype) {
    return dtype == DType.BOOL ? DType.FLOAT32 : dtype;
  }

  int rank() {
    return shape.size();
  }

  Term at(Port other) {
    return new Term(other, dtype, shape);
  }

  boolean isEmpty() {
    return shape.stream().anyMatch(size -> size.value() == 0);
  }
}
