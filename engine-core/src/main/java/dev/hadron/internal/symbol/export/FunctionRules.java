package dev.hadron.internal.symbol.export;

import dev.hadron.Composite;
import dev.hadron.DType;
import dev.hadron.internal.ir.TensorType;
import dev.hadron.internal.ir.graph.Call;
import dev.hadron.internal.mxnet.OwnOperators;
import dev.hadron.internal.mxnet.schema.NamedOperator;
import dev.hadron.internal.ops.detection.Binning;
import dev.hadron.internal.ops.detection.RegionGrid;
import dev.hadron.internal.ops.linalg.TriangularSolve;
import dev.hadron.internal.ops.symbolic.Port;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.LongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Typed functions that run as routines, by their names and settings. */
final class FunctionRules {
  private FunctionRules() {}

  static Rules.@Nullable Rule find(Call call, List<TensorType> inputs) {
    List<?> settings = call.settings();
    if (inputs.isEmpty()
        || settings.stream()
            .anyMatch(each -> each instanceof Composite || each instanceof NamedOperator.Written)) {
      return null; // a user's operator may have any name
    }
    Rules.Rule general =
        switch (call.name()) {
          case "pad" ->
              site ->
                  pad(
                      site,
                      Math.floorMod((Integer) settings.get(0), site.data().rank()),
                      (Long) settings.get(1),
                      (Long) settings.get(2),
                      (Double) settings.get(3));
          case "solve" -> Rules.Rule.as(OwnOperators.PREFIX + "solve", Map.of());
          case "solveTriangular" ->
              Rules.Rule.as(
                  OwnOperators.PREFIX + "solve_triangular",
                  Map.of("lower", ((TriangularSolve) settings.getFirst()).isLower()));
          case "qr" -> Rules.Rule.as(OwnOperators.PREFIX + "qr", Map.of());
          case "nms" ->
              Rules.Rule.as(OwnOperators.PREFIX + "nms", Map.of("max_iou", settings.getFirst()));
          default -> null;
        };
    return general != null || !Rules.areOfOneFloatingDtype(inputs)
        ? general
        : switch (call.name()) {
          case "layerNorm" -> Rules.Rule.as("LayerNorm", Map.of("eps", settings.getFirst()));
          case "leakyRelu" ->
              Rules.Rule.as("LeakyReLU", Map.of("act_type", "leaky", "slope", settings.getFirst()));
          case "elu", "selu" ->
              Rules.Rule.as(
                  "LeakyReLU", Map.of("act_type", call.name(), "slope", settings.getFirst()));
          case "adaptiveAveragePool" ->
              settings.size() == 2
                  ? Rules.Rule.as("_contrib_AdaptiveAvgPooling2D", Map.of("output_size", settings))
                  : null;
          case "topK", "argTopK" ->
              Rules.Rule.as(
                  "topk",
                  Map.of(
                      "k",
                      settings.get(0),
                      "axis",
                      settings.get(1),
                      "ret_typ",
                      call.name().equals("topK") ? "value" : "indices",
                      "dtype",
                      DType.INT64));
          case "roiAlign", "roiPool" -> regions((RegionGrid) settings.getFirst());
          case "inverse", "det", "slogdet" -> Rules.Rule.as("_linalg_" + call.name(), Map.of());
          default -> null;
        };
  }

  private static Rules.@Nullable Rule regions(RegionGrid grid) {
    List<Integer> size = List.of(grid.rows(), grid.columns());
    return switch (grid.binning()) {
      case Binning.Interpolated bins ->
          Rules.Rule.as(
              "_contrib_ROIAlign",
              Map.of(
                  "pooled_size", size, "spatial_scale", bins.scale(), "aligned", bins.isAligned()));
      case Binning.Snapped bins ->
          Rules.Rule.as("ROIPooling", Map.of("pooled_size", size, "spatial_scale", bins.scale()));
      default -> null;
    };
  }

  /** As a join, which does not need the padded size. */
  private static List<Port> pad(Site site, int axis, long before, long after, double value) {
    Sketch sketch = site.sketch();
    LongFunction<Stream<Port>> border =
        length -> {
          var shape = new ArrayList<>(site.data().shape());
          shape.set(axis, sketch.fixed(length));
          return length == 0
              ? Stream.empty()
              : Stream.of(sketch.expand(sketch.number(value, site.dtype()), shape).port());
        };
    return Sketch.callAll(
        "Concat",
        Map.of("dim", axis),
        Stream.of(border.apply(before), Stream.of(site.data().port()), border.apply(after))
            .flatMap(parts -> parts)
            .toList());
  }
}
