package dev.hadron.internal.ops;

import dev.hadron.NDArray;
import dev.hadron.internal.compile.Definitions;
import dev.hadron.internal.dispatch.Trace;
import dev.hadron.internal.ir.Op;
import dev.hadron.internal.ir.graph.Emitter;
import dev.hadron.internal.ir.graph.Ref;
import dev.hadron.internal.ir.primitive.Primitive;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Gives the compiler definitions and gradients, by tracing the array code that they are written in.
 */
final class OperatorDefinitions implements Definitions {
  @Override
  public List<Ref> expand(Emitter out, Op op, List<Ref> inputs) {
    return trace(out, (CompositeOp) op, inputs);
  }

  static List<Ref> trace(Emitter out, CompositeOp op, List<Ref> inputs) {
    var trace = Trace.ofDefinition(op.name(), out);
    return trace.run(() -> op.define(Handles.wrap(trace, inputs))).stream()
        .map(output -> trace.read(op.name(), Handles.value(output)))
        .toList();
  }

  @Override
  public boolean hasGradient(Op op) {
    return op instanceof Primitive || (op instanceof Differentiable rule && rule.hasGradient());
  }

  @Override
  public List<@Nullable Ref> gradient(
      Emitter out, Op op, List<Ref> inputs, List<Ref> outputs, List<Ref> outputGradients) {
    var trace = Trace.ofDefinition(op.name(), out);
    List<NDArray> x = Handles.wrap(trace, inputs);
    List<NDArray> y = Handles.wrap(trace, outputs);
    List<NDArray> dy = Handles.wrap(trace, outputGradients);
    List<@Nullable NDArray> gradients =
        trace.run(
            () ->
                op instanceof Primitive primitive
                    ? PrimitiveGradients.of(primitive, x, y.getFirst(), dy.getFirst())
                    : ((Differentiable) op).gradient(x, y, dy));
    List<@Nullable Ref> refs = new ArrayList<>();
    for (NDArray gradient : gradients) {
      refs.add(gradient == null ? null : trace.read(op.name(), Handles.value(gradient)));
    }
    return refs;
  }
}
