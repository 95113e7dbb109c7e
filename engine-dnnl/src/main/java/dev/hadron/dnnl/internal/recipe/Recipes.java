package dev.hadron.dnnl.internal.recipe;

import dev.hadron.DType;
import dev.hadron.dnnl.internal.pipeline.Declined;
import dev.hadron.dnnl.internal.pipeline.PipelineBuilder;
import dev.hadron.dnnl.internal.pipeline.Recipe;
import dev.hadron.internal.backend.Signature;
import dev.hadron.internal.ir.Layout;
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
import dev.hadron.internal.ops.sequence.Recurrence;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/** Finds the recipe for an operator. */
public final class Recipes {
  /** oneDNN's generated code addresses much of its data with 32-bit offsets. */
  private static final long MAX_OPERAND_BYTES = Integer.MAX_VALUE;

  private Recipes() {}

  /**
   * Gives nothing for an operator that has no recipe.
   *
   * @throws Declined if it has one, but not for this case
   */
  public static Optional<Recipe> find(Signature request) {
    Supplier<Recipe> recipe =
        switch (request.op()) {
          case Matmul _ when MatmulRecipe.suits(request) -> () -> MatmulRecipe.of(request);
          case Convolution op -> () -> ConvolutionRecipe.forward(request, op);
          case Convolution.DataGradient op -> () -> ConvolutionRecipe.dataGradient(request, op);
          case Convolution.WeightGradient op -> () -> ConvolutionRecipe.weightGradient(request, op);
          case FusedLayer op -> () -> FusedLayerRecipe.of(request, op).recipe();
          case Pooling op -> () -> PoolingRecipe.forward(request, op);
          case Pooling.Gradient op -> () -> PoolingRecipe.gradient(request, op);
          case BatchNormalization op -> () -> BatchNormRecipe.forward(request, op);
          case BatchNormalization.Gradient op -> () -> BatchNormRecipe.gradient(request, op);
          case LayerNormalization op -> () -> LayerNormRecipe.forward(request, op);
          case LayerNormalization.Gradient op -> () -> LayerNormRecipe.gradient(request, op);
          case Softmax op -> () -> SoftmaxRecipe.forward(request, op);
          case Softmax.Gradient op -> () -> SoftmaxRecipe.gradient(request, op);
          case Recurrence op when op.cell() == Cell.RELU -> () -> ReluRecurrenceRecipe.of(request);
          case Recurrence op -> () -> RecurrenceRecipe.of(request, op);
          case BackThroughTime op when op.cell() != Cell.LSTM ->
              () -> BackThroughTimeRecipe.of(request, op);
          default -> null;
        };
    if (recipe == null) {
      return Optional.empty();
    }
    request.operands().forEach(Recipes::requireSupported);
    return Optional.of(recipe.get());
  }

  /** Returns what finds the order in which oneDNN wants a layer's weight. */
  public static Function<PipelineBuilder, Optional<Packing>> packingQuestion(
      Signature request, FusedLayer layer) {
    request.operands().forEach(Recipes::requireSupported);
    return FusedLayerRecipe.of(request, layer)::preferredPacking;
  }

  public static void requireFloat32(Layout operand) {
    if (operand.dtype() != DType.FLOAT32) {
      throw new Declined("it takes float32, and not " + operand.dtype());
    }
  }

  private static void requireSupported(Layout operand) {
    requireFloat32(operand);
    long bytes = operand.type().bytes();
    Declined.unless(bytes > 0, "an operand is empty");
    Declined.unless(bytes <= MAX_OPERAND_BYTES, "an operand has 2 GiB or more");
  }
}
