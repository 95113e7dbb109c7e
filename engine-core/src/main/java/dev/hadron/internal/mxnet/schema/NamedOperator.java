package dev.hadron.internal.mxnet.schema;

import dev.hadron.NDArray;
import java.util.List;
import java.util.Map;

/** An operator that can be called with attributes as text. */
public interface NamedOperator {
  Schema schema();

  List<NDArray> invoke(Map<String, String> attributes, List<NDArray> inputs);
}
