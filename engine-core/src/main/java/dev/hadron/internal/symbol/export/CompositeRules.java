package dev.hadron.internal.symbol.export;

import dev.hadron.DType;
import dev.hadron.internal.ir.Op;
import dev.hadron.internal.ir.TensorType;
import dev.hadron.internal.ir.primitive.Window;
import dev.hadron.internal.ops.array.MatrixProduct;
import dev.hadron.internal.ops.array.Reduction;
import dev.hadron.internal.ops.index.Take;
import dev.hadron.internal.ops.linalg.Cholesky;
import dev.hadron.internal.ops.linalg.SymmetricEigen;
import dev.hadron.internal.ops.nn.BatchNormalization;
import dev.hadron.internal.ops.nn.Convolution;
import dev.hadron.internal.ops.nn.Deconvolution;
import dev.hadron.internal.ops.nn.FullyConnected;
import dev.hadron.internal.ops.nn.Pooling;
import dev.hadron.internal.ops.nn.RandomDrop;
import dev.hadron.internal.ops.nn.Sliding;
import dev.hadron.internal.ops.nn.Softmax;
import dev.hadron.internal.ops.pointwise.Clip;
import dev.hadron.internal.ops.pointwise.Convert;
import dev.hadron.internal.ops.pointwise.FormulaOp;
import dev.hadron.internal.ops.pointwise.Where;
import dev.hadron.internal.ops.symbolic.Port;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Layers, reductions and products. */
final class CompositeRules {
  private static final int MAX_SPATIAL_AXES = 3;

  private CompositeRules() {}

  static Rules.@Nullable Rule find(Op op, List<TensorType> inputs) {
    Rules.Rule general =
        switch (op) {
          case FormulaOp formula -> PointwiseRules.find(formula);
          case Convert _ ->
              Rules.Rule.of(
                  site ->
                      site.sketch()
                          .expand(site.sketch().cast(site.data(), site.dtype()), site.shape()));
          case Where _ ->
              Rules.Rule.of(
                  site ->
                      site.sketch()
                          .select(
                              site.data(),
                              site.sketch().cast(site.input(1), Term.carrier(site.dtype())),
                              site.sketch().cast(site.input(2), Term.carrier(site.dtype()))));
          case Clip clip
              when clip.dtype() == DType.FLOAT32 && inputs.getFirst().dtype() == DType.FLOAT32 ->
              CompositeRules::clip;
          case Take take when inputs.getLast().rank() > 0 ->
              Rules.Rule.as("take", Map.of("axis", take.axis(), "mode", "raise"));
          case RandomDrop.Idle idle -> site -> dropout(site, idle.drop(), "training");
          case RandomDrop drop -> site -> dropout(site, drop, "always");
          case BatchNormalization.Moving layer ->
              Rules.Rule.as(
                  "BatchNorm",
                  Map.of(
                      "eps",
                      layer.normalization().epsilon(),
                      "momentum",
                      layer.momentum(),
                      "fix_gamma",
                      false));
          case BatchNormalization.WithStatistics fixed ->
              Rules.Rule.as(
                  "BatchNorm",
                  Map.of(
                      "eps",
                      fixed.normalization().epsilon(),
                      "fix_gamma",
                      false,
                      "use_global_stats",
                      true));
          default -> null;
        };
    return general != null || !Rules.areOfOneFloatingDtype(inputs) ? general : ofFloats(op, inputs);
  }

  private static Rules.@Nullable Rule ofFloats(Op op, List<TensorType> inputs) {
    boolean isSpatial = inputs.getFirst().rank() - 2 <= MAX_SPATIAL_AXES;
    return switch (op) {
      case FullyConnected(boolean flattens) ->
          Rules.Rule.as(
              "FullyConnected",
              Map.of(
                  "num_hidden",
                  inputs.get(1).shape().get(0),
                  "no_bias",
                  inputs.size() == 2,
                  "flatten",
                  flattens));
      case Convolution layer when isSpatial -> site -> site.as("Convolution", filters(layer, site));
      case Deconvolution(var layer, var extra)
          when isSpatial && !isStridedAndDilated(layer.sliding().window()) ->
          site -> {
            Map<String, Object> attributes = filters(layer, site);
            attributes.put("adj", extra);
            return site.as("Deconvolution", attributes);
          };
      case Pooling(var kind, var sliding) when isSpatial ->
          site -> {
            Map<String, Object> attributes = window(sliding);
            attributes.putAll(
                kind == Pooling.Kind.MAX
                    ? Map.of("pool_type", "max")
                    : Map.of(
                        "pool_type", "avg", "count_include_pad", kind == Pooling.Kind.AVERAGE));
            return site.as("Pooling", attributes);
          };
      case Softmax(int axis, boolean isLog) ->
          Rules.Rule.as(isLog ? "log_softmax" : "softmax", Map.of("axis", axis));
      case Reduction(var kind, var axes, var keeps)
          when !axes.isEmpty()
              && EnumSet.of(
                      Reduction.Kind.SUM,
                      Reduction.Kind.MEAN,
                      Reduction.Kind.MAX,
                      Reduction.Kind.MIN,
                      Reduction.Kind.PROD)
                  .contains(kind) ->
          Rules.Rule.as(op.name(), Map.of("axis", axes, "keepdims", keeps));
      case MatrixProduct _ when inputs.getFirst().rank() > 1 && inputs.getLast().rank() == 2 ->
          Rules.Rule.as("dot", Map.of());
      case Cholesky _ -> Rules.Rule.as("_linalg_potrf", Map.of());
      case SymmetricEigen _ -> Rules.Rule.as("_linalg_syevd", Map.of());
      default -> null;
    };
  }

  /** MXNet gets such a transposed convolution wrong. */
  private static boolean isStridedAndDilated(Window window) {
    return Collections.max(window.stride()) > 1 && Collections.max(window.dilation()) > 1;
  }

  private static List<Port> clip(Site site) {
    Double low = site.input(1).number();
    Double high = site.input(2).number();
    Sketch sketch = site.sketch();
    return List.of(
        low != null && high != null
            ? Sketch.call("clip", Map.of("a_min", low, "a_max", high), site.data().port())
            : sketch
                .binary(
                    "minimum", sketch.binary("maximum", site.data(), site.input(1)), site.input(2))
                .port());
  }

  private static List<Port> dropout(Site site, RandomDrop drop, String mode) {
    return Sketch.callAll(
        "Dropout",
        Map.of("p", drop.rate(), "axes", drop.sharedAxes(), "mode", mode),
        List.of(site.data().port()));
  }

  private static Map<String, Object> filters(Convolution layer, Site site) {
    Map<String, Object> attributes = window(layer.sliding());
    attributes.putAll(
        Map.of(
            "dilate",
            layer.sliding().window().dilation(),
            "num_filter",
            site.shape().get(1).value(),
            "num_group",
            layer.groups(),
            "no_bias",
            site.inputs().size() == 2));
    return attributes;
  }

  private static Map<String, Object> window(Sliding sliding) {
    return new HashMap<>(
        Map.of(
            "kernel",
            sliding.window().size(),
            "stride",
            sliding.window().stride(),
            "pad",
            sliding.padding()));
  }
}
