package dev.hadron.internal.symbol.export;

import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.internal.dispatch.Modes;
import dev.hadron.internal.dispatch.Value;
import dev.hadron.internal.ir.Shapes;
import dev.hadron.internal.ir.TensorType;
import dev.hadron.internal.ops.symbolic.Port;
import dev.hadron.internal.ops.symbolic.Vertex;
import dev.hadron.internal.symbol.Dag;
import dev.hadron.internal.symbol.Declared;
import dev.hadron.internal.symbol.json.SymbolWriter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Makes a named graph of a function. A trace has every size built in, so the function is also
 * traced with each input axis at other sizes. Operators are then written in forms that suit all
 * those traces, and an axis is free if that gives one and the same graph for each.
 */
public final class Exporter {
  /**
   * Beyond the lengths that sequences are usually cut to. A trace holds no data, so it costs no
   * more.
   */
  private static final long LARGE = 10_007;

  private record Axis(int input, int axis) {}

  private final List<String> names;
  private final List<TensorType> example;
  private final UnaryOperator<List<NDArray>> function;
  private final Function<Value, Optional<Vertex>> parameters;
  private final List<Variant> variants = new ArrayList<>();
  private final Set<Axis> free = new HashSet<>();

  private Exporter(
      Map<String, TensorType> inputs,
      UnaryOperator<List<NDArray>> function,
      Function<Value, Optional<Vertex>> parameters) {
    this.names = List.copyOf(inputs.keySet());
    this.example = List.copyOf(inputs.values());
    this.function = function;
    this.parameters = parameters;
  }

  /**
   * Returns the heads of the function's graph. It is traced in predict mode, and first for the
   * given types.
   *
   * @param parameters gives the variable for a stored array that the function reads; any other
   *     becomes a constant
   */
  public static List<Port> export(
      Map<String, TensorType> inputs,
      UnaryOperator<List<NDArray>> function,
      Function<Value, Optional<Vertex>> parameters) {
    Runnable restore = Modes.current().enter(false, false);
    try {
      return Modes.current().aside(new Exporter(inputs, function, parameters)::export);
    } finally {
      restore.run();
    }
  }

  private List<Port> export() {
    variants.add(Variant.trace(example, function, parameters));
    translate(
        variants); // so that what can never be written is not taken for a size that does not suit
    axes()
        .forEach(
            axis -> {
              if (!free.contains(axis)) {
                groupsWith(axis).filter(this::admit).findFirst().ifPresent(free::addAll);
              }
            });
    return translate(variants);
  }

  private Stream<Axis> axes() {
    return Shapes.range(0, example.size()).stream()
        .flatMap(
            input ->
                Shapes.range(0, example.get(input).rank()).stream()
                    .map(axis -> new Axis(input, axis)));
  }

  /** The axes that may have to change together with this one, such as the batch of each input. */
  private Stream<Set<Axis>> groupsWith(Axis axis) {
    Set<Axis> alike =
        axes()
            .filter(other -> size(other) == size(axis) && !free.contains(other))
            .collect(Collectors.toSet());
    Stream<Set<Axis>> pairs =
        axes()
            .filter(other -> alike.contains(other) && !other.equals(axis))
            .map(other -> Set.of(axis, other));
    return Stream.concat(
            Stream.of(
                Set.of(axis),
                alike.stream().filter(other -> other.axis == axis.axis).collect(Collectors.toSet()),
                alike),
            pairs)
        .distinct();
  }

  /**
   * A distant size shows that the axes can change at all. Then a neighbouring size shows that
   * nothing rests on a multiple, and extreme ones that nothing is cut off or treated apart. Size 1
   * tells nothing, since it broadcasts.
   */
  private boolean admit(Set<Axis> group) {
    long size = size(group.iterator().next());
    Optional<Variant> distant =
        trace(group, 2 * size).or(() -> size / 2 > 1 ? trace(group, size / 2) : Optional.empty());
    if (distant.filter(variants.getFirst()::isLike).isEmpty()) {
      return false;
    }
    List<Variant> added =
        Stream.concat(
                distant.stream(),
                LongStream.of(size + 1, 2, 3, LARGE)
                    .distinct()
                    .filter(other -> other != size && other != 2 * size)
                    .boxed()
                    .flatMap(other -> trace(group, other).stream())
                    .filter(variant -> !variant.graph().hasEmptyValue()))
            .toList();
    boolean holds =
        added.stream().allMatch(variants.getFirst()::isLike)
            && giveOneGraph(Stream.concat(variants.stream(), added.stream()).toList());
    if (holds) {
      variants.addAll(added);
    }
    return holds;
  }

  private boolean giveOneGraph(List<Variant> all) {
    var rotated = new ArrayList<>(all);
    var texts = new HashSet<String>();
    for (int i = 0; i < all.size() && texts.size() < 2; i++) {
      try {
        texts.add(SymbolWriter.text(new Dag(translate(rotated))));
      } catch (IllegalArgumentException _) {
        return false; // such as for an array that is empty at this size
      }
      Collections.rotate(rotated, 1);
    }
    return texts.size() == 1;
  }

  private Optional<Variant> trace(Set<Axis> group, long size) {
    var types = new ArrayList<>(example);
    try {
      group.forEach(
          axis ->
              types.set(
                  axis.input,
                  types
                      .get(axis.input)
                      .with(Shapes.with(types.get(axis.input).shape(), axis.axis, size))));
      return Optional.of(Variant.trace(types, function, parameters));
    } catch (RuntimeException _) {
      return Optional.empty(); // the function does not take that size
    }
  }

  private List<Port> translate(List<Variant> all) {
    Stream<Vertex> inputs =
        Shapes.range(0, names.size()).stream()
            .map(
                input -> {
                  TensorType type = example.get(input);
                  return Vertex.variable(
                      names.get(input),
                      Declared.input(
                          type.rank() == 0 ? type.with(Shape.of(1)) : type,
                          Shapes.range(0, type.rank()).stream()
                              .filter(axis -> free.contains(new Axis(input, axis)))
                              .toList()));
                });
    return Translation.of(
        all.stream().map(Variant::graph).toList(),
        Stream.concat(inputs, all.getFirst().captured().stream())
            .map(vertex -> vertex.output(0))
            .toList());
  }

  private long size(Axis axis) {
    return example.get(axis.input).shape().get(axis.axis);
  }
}
