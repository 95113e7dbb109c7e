package dev.hadron.internal.symbol.export;

import dev.hadron.internal.flow.TracedFlow;
import dev.hadron.internal.ir.Op;
import dev.hadron.internal.ir.TensorType;
import dev.hadron.internal.ir.graph.Call;
import dev.hadron.internal.ir.primitive.Primitive;
import dev.hadron.internal.ir.primitive.Require;
import dev.hadron.internal.ops.symbolic.Port;
import dev.hadron.internal.symbol.Verbatim;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** The named form of each operator that has one. Any other is written as its definition. */
final class Rules {
  /** Returns the outputs, in the dtypes and shapes that a {@link Term} has. */
  @FunctionalInterface
  interface Rule extends Function<Site, List<Port>> {
    static Rule of(Function<Site, Term> single) {
      return site -> List.of(single.apply(site).port());
    }

    static Rule as(String operator, Map<String, ?> attributes) {
      return site -> site.as(operator, attributes);
    }
  }

  private Rules() {}

  static boolean hasForm(Op op, List<TensorType> inputs) {
    return op instanceof Verbatim
        || op instanceof TracedFlow
        || (op instanceof Primitive && !(op instanceof Require))
        || find(op, inputs).isPresent();
  }

  static Optional<Rule> find(Op op, List<TensorType> inputs) {
    if (op instanceof Primitive primitive) {
      return Optional.ofNullable(PrimitiveRules.find(primitive));
    }
    return Optional.ofNullable(
        op instanceof Call call
            ? FunctionRules.find(call, inputs)
            : CompositeRules.find(op, inputs));
  }

  /**
   * Whether the inputs have one floating dtype, and none is a scalar, as most of MXNet's operators
   * need.
   */
  static boolean areOfOneFloatingDtype(List<TensorType> inputs) {
    return inputs.stream()
        .allMatch(
            input ->
                input.rank() > 0
                    && input.dtype().isFloating()
                    && input.dtype() == inputs.getFirst().dtype());
  }
}
