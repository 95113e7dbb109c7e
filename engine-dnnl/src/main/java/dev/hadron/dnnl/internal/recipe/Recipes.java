package dev.hadron.dnnl.internal.recipe;

import dev.hadron.dnnl.internal.pipeline.PipelineBuilder;
import dev.hadron.dnnl.internal.pipeline.Recipe;
import dev.hadron.internal.backend.Signature;
import dev.hadron.internal.ir.Packing;
import dev.hadron.internal.ir.primitive.Matmul;
import dev.hadron.internal.ops.nn.BatchNormalization;
import dev.hadron.internal.ops.nn.Convolution;
import dev.hadron.internal.ops.nn.FusedLayer;
import dev.hadron.internal.ops.nn.LayerNormalization;
import dev.hadron.internal.ops.nn.Pooling;
import dev.hadron.internal.ops.nn.Softmax;
import dev.hadron.internal.ops.sequence.BackThroughTime;
import dev.hadron.internal.ops.sequence.Cell;
import dev.hadron.internal.ops.sequence.LinearScan;
import dev.hadron.internal.ops.sequence.Recurrence;
import java.util.Optional;
import java.util.function.Function;

/** Finds the recipe for an operator. */
public final class Recipes {
  private Recipes() {}

  public static Optional<Recipe> find(Signature request) {
    return switch (request.op()) {
      case Matmul _ -> MatmulRecipe.of(request);
      case Convolution op -> ConvolutionRecipe.forward(request, op);
      case Convolution.DataGradient op -> ConvolutionRecipe.dataGradient(request, op);
      case Convolution.WeightGradient op -> ConvolutionRecipe.weightGradient(request, op);
      case FusedLayer op -> FusedLayerRecipe.of(request, op).map(FusedLayerRecipe::recipe);
      case Pooling op -> PoolingRecipe.forward(request, op);
      case Pooling.Gradient op -> PoolingRecipe.gradient(request, op);
      case BatchNormalization op -> BatchNormRecipe.forward(request, op);
      case BatchNormalization.Gradient op -> BatchNormRecipe.gradient(request, op);
      case LayerNormalization op -> LayerNormRecipe.forward(request, op);
      case LayerNormalization.Gradient op -> LayerNormRecipe.gradient(request, op);
      case Softmax op -> SoftmaxRecipe.forward(request, op);
      case Softmax.Gradient op -> SoftmaxRecipe.gradient(request, op);
      case Recurrence op when op.cell() == Cell.RELU -> ReluRecurrenceRecipe.of(request);
      case Recurrence op -> RecurrenceRecipe.of(request, op);
      case BackThroughTime op -> BackThroughTimeRecipe.of(request, op);
      case LinearScan _ -> LinearScanRecipe.of(request);
      default -> Optional.empty();
    };
  }

  /** Returns what finds the order in which oneDNN wants a layer's weight. */
  public static Optional<Function<PipelineBuilder, Optional<Packing>>> packingQuestion(
      Signature request, FusedLayer layer) {
    return FusedLayerRecipe.of(request, layer).map(recipe -> recipe::preferredPacking);
  }
}
