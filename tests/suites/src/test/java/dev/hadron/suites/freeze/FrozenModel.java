package dev.hadron.suites.freeze;

import dev.hadron.Context;
import dev.hadron.NDArray;
import dev.hadron.engine.event.Activity;
import dev.hadron.internal.dispatch.Stored;
import dev.hadron.internal.freeze.Freezer;
import dev.hadron.internal.ir.Op;
import dev.hadron.internal.ir.graph.Call;
import dev.hadron.internal.ir.graph.Node;
import dev.hadron.internal.ir.graph.Ref;
import dev.hadron.internal.ir.primitive.View;
import dev.hadron.internal.runtime.Tensor;
import dev.hadron.suites.support.Functions;
import dev.hadron.suites.support.Tracing;
import java.util.HashMap;
import java.util.List;
import java.util.function.UnaryOperator;

/** A function, frozen for the types of some arguments with all that it captures as constants. */
record FrozenModel(Call call, List<Stored> constants) implements AutoCloseable {
  static FrozenModel of(Freezer freezer, NDArray x, UnaryOperator<NDArray> function) {
    return of(freezer, List.of(x), all -> List.of(function.apply(all.getFirst())));
  }

  static FrozenModel of(
      Freezer freezer, List<NDArray> arguments, UnaryOperator<List<NDArray>> function) {
    Tracing tracing = Tracing.of(arguments, function);
    var tensors = new HashMap<Ref, Tensor>();
    tracing.captured().forEach((input, value) -> tensors.put(input, value.acquire("test")));
    try {
      Freezer.Frozen frozen = freezer.freeze(tracing.graph(), tensors, Context.cpu());
      return new FrozenModel(new Call("frozen", frozen.graph()), frozen.constants());
    } finally {
      tensors.values().forEach(Tensor::release);
    }
  }

  NDArray apply(NDArray x) {
    return applyAll(List.of(x)).getFirst();
  }

  List<NDArray> applyAll(List<NDArray> arguments) {
    return Tracing.run(call, arguments, constants);
  }

  /** The operators of the graph, but for views and fills. */
  List<String> operators() {
    return call.graph().nodes().stream()
        .filter(node -> !node.isConstant())
        .map(Node::op)
        .filter(op -> !(op instanceof View))
        .map(Op::name)
        .toList();
  }

  /** The kernels that a run takes. */
  List<String> kernels(NDArray x) {
    return Functions.activities(Activity.Kind.OPERATOR, () -> apply(x)).stream()
        .map(activity -> activity.details().get("kernel"))
        .toList();
  }

  long constantBytes() {
    return constants.stream().mapToLong(constant -> constant.type().bytes()).sum();
  }

  @Override
  public void close() {
    constants.forEach(Stored::close);
  }
}
