package dev.hadron.internal.symbol;

import static dev.hadron.internal.ops.Refusals.require;

import dev.hadron.NDArray;
import dev.hadron.internal.dispatch.Trace;
import dev.hadron.internal.mxnet.Registry;
import dev.hadron.internal.mxnet.schema.NamedOperator;
import dev.hadron.internal.ops.Refusals;
import dev.hadron.internal.ops.symbolic.Deferral;
import dev.hadron.internal.ops.symbolic.Placeholder;
import dev.hadron.internal.ops.symbolic.Vertex;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;

/** Calls operators by name: at once, in a trace, or on placeholders. */
public final class NamedCalls {
  private static final String NAME = "name";

  private NamedCalls() {}

  public static List<NDArray> invoke(
      String operator, Map<String, String> attributes, List<NDArray> inputs) {
    NamedOperator found = Registry.find(operator);
    if (!Placeholder.isAmong(inputs) && !Trace.isExporting()) {
      return found.invoke(attributes, inputs);
    }
    var own = new HashMap<>(attributes);
    String name = found.schema().takes(NAME) ? null : own.remove(NAME);
    Named operation;
    try {
      operation = new Named(operator, own);
    } catch (IllegalArgumentException e) {
      throw Refusals.under(operator, e, "");
    }
    return Placeholder.isAmong(inputs)
        ? compose(name == null ? "" : name, operation, inputs)
        : operation.apply(inputs);
  }

  /** As in MXNet, inputs that are left out become variables, named after the call. */
  private static List<NDArray> compose(String name, Named operation, List<NDArray> inputs) {
    var all =
        new ArrayList<>(
            inputs.stream().map(input -> Placeholder.of(operation.name(), input)).toList());
    for (String slot : operation.slots().stream().skip(inputs.size()).toList()) {
      require(
          !name.isEmpty(),
          "%s: pass a variable as its %s, or give the call the attribute 'name', to have one made",
          operation.name(),
          slot);
      all.add(new Placeholder(Vertex.variable(name + "_" + slot, Map.of()).output(0)));
    }
    boolean isTyped = all.stream().allMatch(input -> input.knownType() != null);
    return Deferral.add(
        name,
        operation,
        all,
        isTyped ? operation.outputCount() : OptionalInt.of(operation.outputCount().orElse(1)),
        Map.of());
  }
}
