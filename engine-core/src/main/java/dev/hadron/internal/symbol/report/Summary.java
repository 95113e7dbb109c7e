package dev.hadron.internal.symbol.report;

import dev.hadron.internal.base.TextTable;
import dev.hadron.internal.ir.TensorType;
import dev.hadron.internal.ops.symbolic.Vertex;
import dev.hadron.internal.symbol.Dag;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalLong;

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
    return TextTable.of(
        HEADINGS, TEXT_COLUMNS, layers.stream().map(Summary::row).toList(), List.of(total));
  }

  private static List<String> row(Layers.Layer layer) {
    Vertex vertex = layer.vertex();
    return List.of(
        vertex.name(),
        vertex.isVariable() ? "input" : vertex.operation().name(),
        layer.shapes(),
        count(layer.parameters()),
        count(layer.flops()));
  }

  private static String count(OptionalLong count) {
    return count.isPresent() ? String.format(Locale.ROOT, "%,d", count.getAsLong()) : "?";
  }
}
