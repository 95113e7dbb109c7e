package dev.hadron.internal.symbol;

import static java.util.Objects.requireNonNull;

import dev.hadron.internal.ops.symbolic.Port;
import dev.hadron.internal.ops.symbolic.Vertex;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The body of a loop or a branch.
 *
 * @param positions for each variable, its place among the body's own arguments and the captured
 *     values after them
 */
public record Subgraph(Dag dag, Map<String, Integer> positions) {
  public Subgraph {
    positions =
        positions.entrySet().stream()
            .filter(each -> dag.variables().containsKey(each.getKey()))
            .collect(Collectors.toUnmodifiableMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  /** Returns a variable for a position, named so that {@link #of} knows it. */
  public static Vertex variable(int position) {
    return Vertex.variable("in" + position, Map.of());
  }

  /** Returns the body whose variables were made by {@link #variable}. */
  public static Subgraph of(List<Port> heads, int count) {
    return new Subgraph(
        new Dag(heads),
        IntStream.range(0, count)
            .boxed()
            .collect(Collectors.toMap(i -> variable(i).name(), i -> i)));
  }

  public int position(String variable) {
    return requireNonNull(positions.get(variable));
  }

  <T> Map<String, T> bind(List<? extends @Nullable T> values) {
    var bound = new HashMap<String, T>();
    positions.forEach(
        (name, position) ->
            Optional.<T>ofNullable(values.get(position))
                .ifPresent(value -> bound.put(name, value)));
    return bound;
  }
}
