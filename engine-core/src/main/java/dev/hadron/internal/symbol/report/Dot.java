package dev.hadron.internal.symbol.report;

import dev.hadron.internal.base.TextTable;
import dev.hadron.internal.ir.TensorType;
import dev.hadron.internal.ops.symbolic.Vertex;
import dev.hadron.internal.symbol.Dag;
import dev.hadron.internal.symbol.Named;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A graph in Graphviz's language: inputs and calls, with shapes on the edges. Parameters are left
 * out.
 */
public final class Dot {
  private static final List<String> SHOWN =
      List.of("act_type", "pool_type", "mode", "kernel", "stride", "num_filter", "num_hidden");

  private Dot() {}

  public static String of(Dag dag, Map<String, TensorType> inputs) {
    var layers = new Layers(dag, inputs);
    var numbers = new HashMap<Vertex, Integer>();
    var text = new StringBuilder("digraph model {\n  node [shape=box];\n");
    for (Layers.Layer layer : layers.all()) {
      Vertex vertex = layer.vertex();
      int number = numbers.size();
      numbers.put(vertex, number);
      text.append(
          "  n"
              + number
              + " [label="
              + quote(label(vertex))
              + (vertex.isVariable() ? ", shape=oval" : "")
              + "];\n");
      vertex.inputs().stream()
          .filter(input -> numbers.containsKey(input.vertex()))
          .forEach(
              input ->
                  text.append(
                      "  n"
                          + numbers.get(input.vertex())
                          + " -> n"
                          + number
                          + " [label="
                          + quote(Stream.of(layers.shape(input)))
                          + "];\n"));
    }
    return text.append("}\n").toString();
  }

  private static Stream<String> label(Vertex vertex) {
    if (vertex.isVariable()) {
      return Stream.of(vertex.name());
    }
    Map<String, String> attributes =
        vertex.operation() instanceof Named named ? named.attributes() : Map.of();
    return Stream.concat(
        Stream.of(vertex.name(), vertex.operation().name()),
        SHOWN.stream().filter(attributes::containsKey).map(key -> key + "=" + attributes.get(key)));
  }

  /** Graphviz reads HTML's entities in plain labels too. */
  private static String quote(Stream<String> lines) {
    return lines
        .map(
            line ->
                TextTable.printable(line)
                    .replace("\\", "\\\\")
                    .replace("\"", "\\\"")
                    .replace("&", "&amp;"))
        .collect(Collectors.joining("\\n", "\"", "\""));
  }
}
