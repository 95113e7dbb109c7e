package dev.hadron.dnnl.internal.recipe;

import static org.bytedeco.dnnl.global.dnnl.DNNL_ARG_BIAS;
import static org.bytedeco.dnnl.global.dnnl.DNNL_ARG_DIFF_DST;
import static org.bytedeco.dnnl.global.dnnl.DNNL_ARG_DIFF_SRC;
import static org.bytedeco.dnnl.global.dnnl.DNNL_ARG_DST;
import static org.bytedeco.dnnl.global.dnnl.DNNL_ARG_SRC;
import static org.bytedeco.dnnl.global.dnnl.DNNL_ARG_WEIGHTS;
import static org.bytedeco.dnnl.global.dnnl.dnnl_forward_inference;
import static org.bytedeco.dnnl.global.dnnl.dnnl_inner_product_forward_primitive_desc_create;

import dev.hadron.Shape;
import dev.hadron.dnnl.internal.pipeline.Binding;
import dev.hadron.dnnl.internal.pipeline.Declined;
import dev.hadron.dnnl.internal.pipeline.Floats;
import dev.hadron.dnnl.internal.pipeline.Packings;
import dev.hadron.dnnl.internal.pipeline.PipelineBuilder;
import dev.hadron.dnnl.internal.pipeline.PostOps;
import dev.hadron.dnnl.internal.pipeline.Recipe;
import dev.hadron.internal.backend.Launch;
import dev.hadron.internal.backend.Signature;
import dev.hadron.internal.ir.Packing;
import dev.hadron.internal.ops.nn.Convolution;
import dev.hadron.internal.ops.nn.FullyConnected;
import dev.hadron.internal.ops.nn.FusedLayer;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.bytedeco.dnnl.dnnl_primitive_desc;

/** A layer for inference as one primitive, which reads a weight that is packed already. */
final class FusedLayerRecipe {
  /** Smaller products are quicker in Java, on the caller's thread. */
  private static final long MIN_TERMS = 1 << 11;

  private static final long COPIED_PER_THREAD = 1 << 16;

  private final FusedLayer layer;
  private final Signature signature;

  /** The result's shape as the primitive sees it. */
  private final Shape result;

  private final Function<PipelineBuilder, dnnl_primitive_desc> primitive;

  private FusedLayerRecipe(
      FusedLayer layer,
      Signature signature,
      Shape result,
      Function<PipelineBuilder, dnnl_primitive_desc> primitive) {
    this.layer = layer;
    this.signature = signature;
    this.result = result;
    this.primitive = primitive;
  }

  static FusedLayerRecipe of(Signature request, FusedLayer layer) {
    Shape data = request.inputs().getFirst().shape();
    Shape result = request.outputs().getFirst().shape();
    Signature channelsLast = request.channelsLast(Set.of(1), Set.of());
    return switch (layer.linear()) {
      case Convolution op -> {
        new Geometry(op.sliding()).requireOrdinary();
        var recipe = new ConvolutionRecipe(op, data, layer.weight(), result);
        yield new FusedLayerRecipe(
            layer,
            channelsLast,
            result,
            out -> recipe.describeForward(out, dnnl_forward_inference, layer.hasBias()));
      }
      case Convolution.DataGradient(Convolution op, Shape _)
          when !layer.hasResidual() && layer.rectifier() == null -> {
        new Geometry(op.sliding()).requireOrdinary();
        var recipe = new ConvolutionRecipe(op, result, layer.weight(), data);
        yield new FusedLayerRecipe(layer, channelsLast, result, recipe::describeDataGradient);
      }
      case FullyConnected _ -> dense(request, layer);
      default -> throw new Declined("it cannot fuse these operators");
    };
  }

  private static FusedLayerRecipe dense(Signature request, FusedLayer layer) {
    long units = layer.weight().get(0);
    long rows = request.outputs().getFirst().type().size() / units;
    Declined.unless(rows * layer.weight().size() >= MIN_TERMS, "the work is too small to gain");
    Shape data = Shape.of(rows, layer.weight().get(1));
    Shape result = Shape.of(rows, units);
    return new FusedLayerRecipe(
        layer,
        request.contiguous(),
        result,
        out ->
            out.describe(
                (pd, engine, attributes) ->
                    dnnl_inner_product_forward_primitive_desc_create(
                        pd,
                        engine,
                        dnnl_forward_inference,
                        out.contiguous(data),
                        out.any(layer.weight()),
                        layer.hasBias() ? out.contiguous(Shape.of(units)) : null,
                        out.contiguous(result),
                        attributes)));
  }

  /** Returns the order in which oneDNN wants the weight, whatever order the layer has. */
  Optional<Packing> preferredPacking(PipelineBuilder out) {
    return packingOf(describe(out));
  }

  Recipe recipe() {
    return new Recipe(
        signature,
        out -> {
          dnnl_primitive_desc descriptor = describe(out);
          Declined.unless(
              packingOf(descriptor).equals(Optional.of(layer.packing())),
              "the weight was packed for another kernel");
          if (PostOps.sumsInPlace(layer)) {
            out.run(this::startFromResidual);
          }
          out.run(descriptor, bindings());
        });
  }

  /** Usually the plan has put the result in the residual's place, and there is nothing to do. */
  private void startFromResidual(Launch launch) {
    Floats residual =
        new Binding.Input(signature.inputs().size() - 1).floats(launch, result.size());
    Floats sums = new Binding.Output(0).floats(launch, result.size());
    if (sums.memory().address() != residual.memory().address()) {
      launch
          .team()
          .split(
              result.size(),
              COPIED_PER_THREAD,
              (from, to) -> sums.range(from, to).copyFrom(residual.range(from, to)));
    }
  }

  private dnnl_primitive_desc describe(PipelineBuilder out) {
    out.setPostOps(
        steps -> {
          if (PostOps.sumsInPlace(layer)) {
            steps.addEarlierResult();
          } else if (layer.hasResidual()) {
            steps.addResidual(out.channelsLast(result));
          }
          Optional.ofNullable(layer.rectifier()).ifPresent(steps::add);
        });
    return primitive.apply(out);
  }

  private Optional<Packing> packingOf(dnnl_primitive_desc descriptor) {
    return Packings.of(
        PipelineBuilder.layoutOf(descriptor, DNNL_ARG_WEIGHTS), layer.packing().shape());
  }

  private Map<Integer, Binding> bindings() {
    boolean isTransposed = layer.linear() instanceof Convolution.DataGradient;
    var bindings = new HashMap<Integer, Binding>();
    bindings.put(isTransposed ? DNNL_ARG_DIFF_DST : DNNL_ARG_SRC, new Binding.Input(0));
    bindings.put(DNNL_ARG_WEIGHTS, new Binding.Input(1));
    bindings.put(isTransposed ? DNNL_ARG_DIFF_SRC : DNNL_ARG_DST, new Binding.Output(0));
    if (layer.hasBias()) {
      bindings.put(DNNL_ARG_BIAS, new Binding.Input(2));
    }
    if (layer.hasResidual() && !PostOps.sumsInPlace(layer)) {
      bindings.put(PostOps.RESIDUAL, new Binding.Input(signature.inputs().size() - 1));
    }
    return bindings;
  }
}
