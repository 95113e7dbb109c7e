package dev.hadron.internal.mxnet.schema;

import dev.hadron.NDArray;
import java.util.List;
import java.util.Map;

/** An operator that can be called with attributes as text. */
public interface NamedOperator {
  /**
   * The setting of a traced call that was made by name, and has no operands but its inputs and
   * random keys.
   */
  record Written(Map<String, String> attributes, int inputCount) {}

  Schema schema();

  List<NDArray> invoke(Map<String, String> attributes, List<NDArray> inputs);
}
