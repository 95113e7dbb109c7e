package dev.hadron.internal.layers;

import dev.hadron.DType;
import dev.hadron.internal.backend.Gemm;
import dev.hadron.internal.backend.Kernel;
import dev.hadron.internal.backend.LayerKernels;
import dev.hadron.internal.backend.Signature;
import dev.hadron.internal.ir.Packing;
import dev.hadron.internal.ir.primitive.Primitive;
import dev.hadron.internal.jvm.simd.Simd;
import dev.hadron.internal.ops.nn.Convolution;
import dev.hadron.internal.ops.nn.FusedLayer;
import dev.hadron.internal.ops.nn.Pooling;
import dev.hadron.internal.ops.sequence.LstmSteps;
import java.util.Optional;
import java.util.function.Supplier;

/** Chooses the cases in which a Java kernel does less work than a direct one. */
public final class JavaLayers implements LayerKernels {
  /** For {@link java.util.ServiceLoader}. */
  public JavaLayers() {}

  @Override
  public Optional<Kernel> find(Signature request, Supplier<Gemm> gemm) {
    if (request.op() instanceof Primitive || !isPlainFloat(request)) {
      return Optional.empty();
    }
    return switch (request.op()) {
      case LstmSteps _ -> Optional.of(new LstmForward(request, gemm.get()));
      case LstmSteps.Gradient _ -> Optional.of(new LstmBackward(request, gemm.get()));
      case Convolution _,
          Convolution.DataGradient _,
          Convolution.WeightGradient _,
          Pooling.Gradient _,
          FusedLayer _ ->
          Simd.BEST.layerLoops().flatMap(loops -> find(request, new Tools(gemm.get(), loops)));
      default -> Optional.empty();
    };
  }

  private static Optional<Kernel> find(Signature request, Tools tools) {
    return switch (request.op()) {
      case Convolution op ->
          WinogradConvolution.forward(request, op, tools)
              .or(() -> PatchConvolution.forward(request, op, tools));
      case Convolution.DataGradient op ->
          WinogradConvolution.dataGradient(request, op, tools)
              .or(() -> PatchConvolution.dataGradient(request, op, tools));
      case Convolution.WeightGradient op ->
          WinogradWeightGradient.of(request, op, tools)
              .or(() -> PatchConvolution.weightGradient(request, op, tools));
      case Pooling.Gradient op -> MaxPoolGradient.of(request, op, tools);
      case FusedLayer op when packing(request, op, tools).equals(Optional.of(op.packing())) ->
          DenseLayer.suits(request, op, tools)
              ? Optional.of(new DenseLayer(request, op, tools))
              : EvaluatedLayer.of(request, op, tools)
                  .or(() -> WinogradConvolution.fused(request, op, tools));
      default -> Optional.empty();
    };
  }

  @Override
  public Optional<Packing> preferredPacking(Signature request, Supplier<Gemm> gemm) {
    return request.op() instanceof FusedLayer layer && isPlainFloat(request)
        ? Simd.BEST
            .layerLoops()
            .flatMap(loops -> packing(request, layer, new Tools(gemm.get(), loops)))
        : Optional.empty();
  }

  private static Optional<Packing> packing(Signature request, FusedLayer layer, Tools tools) {
    return DenseLayer.suits(request, layer, tools)
        ? Optional.of(DenseLayer.packing(layer))
        : EvaluatedLayer.packing(request, layer)
            .or(() -> WinogradConvolution.packing(request, layer));
  }

  /** Sizes then fit in an int. */
  private static boolean isPlainFloat(Signature request) {
    return request
        .operands()
        .allMatch(
            operand ->
                operand.dtype() == DType.FLOAT32
                    && operand.type().size() > 0
                    && operand.type().size() <= Integer.MAX_VALUE);
  }
}
