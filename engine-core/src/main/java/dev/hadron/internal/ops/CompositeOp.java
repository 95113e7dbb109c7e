package dev.hadron.internal.ops;

import dev.hadron.NDArray;
import dev.hadron.internal.ir.Op;
import dev.hadron.internal.ir.TensorType;
import dev.hadron.internal.ir.graph.GraphBuilder;
import dev.hadron.internal.ir.graph.Node;
import dev.hadron.internal.ir.graph.Ref;
import java.util.List;

/**
 * An operator that is defined in terms of others. Its gradient and its support on every device
 * follow from that, and it runs as one fused plan. A back end may offer a fast path for it whole.
 */
public interface CompositeOp extends Op {
  /** Computes the outputs from traced inputs. */
  List<NDArray> define(List<NDArray> inputs);

  /**
   * By default the definition is traced. Override this to state rules in the operator's own words.
   */
  @Override
  default List<TensorType> infer(List<TensorType> inputs) {
    return OperatorDefinitions.trace(
            new GraphBuilder(), this, inputs.stream().map(Node::input).toList())
        .stream()
        .map(Ref::type)
        .toList();
  }
}
