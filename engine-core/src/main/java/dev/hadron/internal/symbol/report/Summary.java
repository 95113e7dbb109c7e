package dev.hadron.internal.symbol.report;

import dev.hadron.internal.ir.TensorType;
import dev.hadron.internal.ops.symbolic.Vertex;
import dev.hadron.internal.symbol.Dag;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A table with a row for each input and each call. */
public final class Summary {
  private static final List<String> HEADINGS =
      List.of("Layer", "Operator", "Output shape", "Parameters", "FLOPs");
  private static final int TEXT_COLUMNS = 3;

  private Summary() {}

  public static String of(Dag dag, Map<String, TensorType> inputs) {
    List<Layers.Layer> layers = new Layers(dag, inputs).all();
    List<String> total =
        List.of(
            "Total",
            "",
            "",
            count(Layers.sum(layers.stream().map(Layers.Layer::parameters))),
            count(Layers.sum(layers.stream().map(Layers.Layer::flops))));
    List<List<String>> body = layers.stream().map(Summary::row).toList();
    List<Integer> widths =
        IntStream.range(0, HEADINGS.size())
            .mapToObj(
                column ->
                    Stream.concat(body.stream(), Stream.of(HEADINGS, total))
                        .mapToInt(row -> row.get(column).length())
                        .max()
                        .orElseThrow())
            .toList();
    List<String> rule = widths.stream().map("-"::repeat).toList();
    return Stream.of(List.of(HEADINGS, rule), body, List.of(rule, total))
        .flatMap(List::stream)
        .map(row -> line(row, widths))
        .collect(Collectors.joining());
  }

  private static List<String> row(Layers.Layer layer) {
    Vertex vertex = layer.vertex();
    return List.of(
        Layers.printable(vertex.name()),
        vertex.isVariable() ? "input" : Layers.printable(vertex.operation().name()),
        layer.shapes(),
        count(layer.parameters()),
        count(layer.flops()));
  }

  private static String count(OptionalLong count) {
    return count.isPresent() ? String.format(Locale.ROOT, "%,d", count.getAsLong()) : "?";
  }

  private static String line(List<String> cells, List<Integer> widths) {
    return IntStream.range(0, cells.size())
        .mapToObj(
            column -> {
              String gap = " ".repeat(widths.get(column) - cells.get(column).length());
              return column < TEXT_COLUMNS ? cells.get(column) + gap : gap + cells.get(column);
            })
        .collect(Collectors.joining("  ", "", "\n"));
  }
}
