package dev.hadron.internal.symbol.model;

import static dev.hadron.internal.ops.Refusals.require;

import dev.hadron.NDArray;
import dev.hadron.internal.hybrid.Nest;
import dev.hadron.internal.hybrid.Records;
import dev.hadron.internal.symbol.Dag;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * How a block's argument or result nests its arrays, as a saved graph notes it: {@code *} is an
 * array, {@code -} is any other value, and brackets hold the parts of a list or a record.
 */
public record CallShape(String text) {
  private static final int MAX_DEPTH = 32;
  private static final String INPUT = "hadron_input";
  private static final String OUTPUT = "hadron_output";

  public static CallShape of(Nest nest) {
    return new CallShape(
        switch (nest) {
          case Nest.Leaf _ -> "*";
          case Nest.Fixed _ -> "-";
          case Nest.Items(var parts) -> group(parts);
          case Nest.Components(var _, var parts) -> group(parts);
        });
  }

  private static String group(List<Nest> parts) {
    return parts.stream().map(part -> of(part).text).collect(Collectors.joining("", "[", "]"));
  }

  /** The shape of a call that noted none: one array, or a list of them. */
  public static CallShape flat(int count) {
    return new CallShape(count == 1 ? "*" : "[" + "*".repeat(count) + "]");
  }

  public static Map<String, String> notes(CallShape input, CallShape output) {
    return Map.of(INPUT, input.text, OUTPUT, output.text);
  }

  /** The notes that still hold for a part of a graph. */
  public static Map<String, String> notesOfPart(Dag whole) {
    return ofInput(whole).map(input -> Map.of(INPUT, input.text)).orElse(Map.of());
  }

  public static Optional<CallShape> ofInput(Dag dag) {
    return read(dag, INPUT);
  }

  public static CallShape ofOutput(Dag dag) {
    return read(dag, OUTPUT)
        .filter(shape -> shape.arrayCount() == dag.heads().size())
        .orElseGet(() -> flat(dag.heads().size()));
  }

  /** A note that is not well formed is passed over, since the graph runs without it. */
  private static Optional<CallShape> read(Dag dag, String key) {
    String text = dag.notes().getOrDefault(key, "");
    String rest = text;
    for (int depth = 0; depth < MAX_DEPTH; depth++) {
      rest = rest.replaceAll("\\[[*-]*+]", "*");
    }
    return rest.equals("*") ? Optional.of(new CallShape(text)) : Optional.empty();
  }

  public int arrayCount() {
    return (int) text.chars().filter(symbol -> symbol == '*').count();
  }

  /** Gluon's names for the arrays of an argument. */
  public List<String> inputNames() {
    return arrayCount() == 1
        ? List.of("data")
        : IntStream.range(0, arrayCount()).mapToObj(i -> "data" + i).toList();
  }

  /**
   * Whether both nest their arrays alike. Other values were built into the graph, so they may be
   * left out.
   */
  public boolean accepts(CallShape other) {
    return text.replace("-", "").equals(other.text.replace("-", ""));
  }

  /** Nests arrays in lists, or in records where the type has them. */
  public Object build(Type type, List<NDArray> arrays) {
    return build(
        type,
        new ArrayDeque<>(text.chars().mapToObj(symbol -> (char) symbol).toList()),
        arrays.iterator());
  }

  private Object build(Type type, Deque<Character> rest, Iterator<NDArray> arrays) {
    Class<?> raw =
        (type instanceof ParameterizedType generic ? generic.getRawType() : type)
                instanceof Class<?> known
            ? known
            : Object.class;
    Character symbol = rest.poll();
    if (Objects.equals(symbol, '*') && raw.isAssignableFrom(NDArray.class)) {
      return arrays.next();
    }
    require(
        Objects.equals(symbol, '[') && (raw.isRecord() || raw.isAssignableFrom(List.class)),
        "the graph's result is nested as %s, where * is an array and - a value that was not saved,"
            + " which does not fit %s",
        text,
        type.getTypeName());
    Type item =
        type instanceof ParameterizedType generic
            ? generic.getActualTypeArguments()[0]
            : Object.class;
    var parts = new ArrayList<Object>();
    while (raw.isRecord()
        ? parts.size() < raw.getRecordComponents().length
        : !Objects.equals(rest.peek(), ']')) {
      parts.add(
          build(
              raw.isRecord() ? raw.getRecordComponents()[parts.size()].getGenericType() : item,
              rest,
              arrays));
    }
    require(
        Objects.equals(rest.poll(), ']'),
        "the graph's result, nested as %s, has more parts than %s",
        text,
        type.getTypeName());
    return raw.isRecord() ? Records.make(raw, parts.toArray()) : List.copyOf(parts);
  }
}
