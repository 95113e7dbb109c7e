package dev.hadron.internal.ops.symbolic;

import dev.hadron.NDArray;
import dev.hadron.internal.dispatch.UnknownSizeException;
import dev.hadron.internal.ir.TensorType;
import dev.hadron.internal.ops.DryRun;
import dev.hadron.internal.ops.Handles;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Lets the typed methods compose graphs. A call on a placeholder becomes a vertex, which makes the
 * same call once there are arrays. On other arrays, the call is made at once.
 */
public final class Deferral {
  private Deferral() {}

  public static NDArray lift(String name, NDArray x, UnaryOperator<NDArray> function) {
    return Placeholder.isOne(x)
        ? lift(name, List.of(x), inputs -> function.apply(inputs.getFirst()))
        : function.apply(x);
  }

  public static NDArray lift(
      String name, List<NDArray> inputs, Function<List<NDArray>, NDArray> function) {
    return Placeholder.isAmong(inputs)
        ? defer(new Method(name, x -> List.of(function.apply(x))), inputs, OptionalInt.of(1))
            .getFirst()
        : function.apply(inputs);
  }

  /**
   * For a function of several outputs. If their number is not given, the inputs' types must be
   * known.
   */
  public static List<NDArray> liftAll(
      String name,
      List<NDArray> inputs,
      OptionalInt outputCount,
      UnaryOperator<List<NDArray>> function) {
    return Placeholder.isAmong(inputs)
        ? defer(new Method(name, function), inputs, outputCount)
        : function.apply(inputs);
  }

  public static List<NDArray> defer(
      Operation operation, List<NDArray> inputs, OptionalInt outputCount) {
    return add(
        "",
        operation,
        inputs.stream().map(input -> Placeholder.of(operation.name(), input)).toList(),
        outputCount,
        Map.of());
  }

  /** Adds a vertex. Where the inputs' types are known, a wrong call throws here. */
  public static List<NDArray> add(
      String name,
      Operation operation,
      List<Placeholder> inputs,
      OptionalInt outputCount,
      Map<String, String> annotations) {
    List<TensorType> types =
        outputCount.isEmpty() || inputs.stream().allMatch(input -> input.knownType() != null)
            ? outputTypes(operation, inputs, outputCount.isEmpty())
            : null;
    Vertex vertex =
        Vertex.call(
            name,
            operation,
            inputs.stream().map(Placeholder::port).toList(),
            types != null ? types.size() : outputCount.orElseThrow(),
            annotations);
    Optional.ofNullable(types).ifPresent(vertex::noteTypes);
    return vertex.outputs().stream().map(port -> Handles.wrap(new Placeholder(port))).toList();
  }

  private static @Nullable List<TensorType> outputTypes(
      Operation operation, List<Placeholder> inputs, boolean areNeeded) {
    try {
      return DryRun.types(inputs.stream().map(Placeholder::type).toList(), operation::apply);
    } catch (UnknownSizeException e) {
      if (areNeeded) {
        throw e;
      }
      return null;
    }
  }
}
