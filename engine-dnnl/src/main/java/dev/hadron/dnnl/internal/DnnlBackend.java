package dev.hadron.dnnl.internal;

import dev.hadron.DType;
import dev.hadron.dnnl.internal.pipeline.Library;
import dev.hadron.dnnl.internal.pipeline.PipelineBuilder;
import dev.hadron.dnnl.internal.recipe.Recipes;
import dev.hadron.internal.backend.Backend;
import dev.hadron.internal.backend.Kernel;
import dev.hadron.internal.backend.Signature;
import dev.hadron.internal.backend.Team;
import dev.hadron.internal.ir.Layout;
import dev.hadron.internal.ir.Packing;
import dev.hadron.internal.ops.nn.FusedLayer;
import java.util.Optional;
import java.util.function.Function;

/** Matrix products and the layers of networks in float32, on oneDNN. */
public final class DnnlBackend implements Backend {
  /** oneDNN's generated code addresses much of its data with 32-bit offsets. */
  private static final long MAX_OPERAND_BYTES = Integer.MAX_VALUE;

  /** For {@link java.util.ServiceLoader}. The library is loaded only when it is first needed. */
  public DnnlBackend() {}

  @Override
  public String name() {
    return "dnnl";
  }

  @Override
  public Optional<String> describe() {
    return Library.get().map(library -> "oneDNN " + library.version());
  }

  @Override
  public Optional<Kernel> findCpuKernel(Signature request) {
    if (!request.operands().allMatch(DnnlBackend::isSupported)) {
      return Optional.empty();
    }
    return Recipes.find(request)
        .flatMap(found -> Library.get().flatMap(library -> DnnlKernel.of(library, found)));
  }

  @Override
  public Optional<Packing> preferredCpuPacking(Signature request) {
    if (!(request.op() instanceof FusedLayer layer)
        || !request.operands().allMatch(DnnlBackend::isSupported)) {
      return Optional.empty();
    }
    return Recipes.packingQuestion(request, layer).flatMap(DnnlBackend::ask);
  }

  private static <T> Optional<T> ask(Function<PipelineBuilder, Optional<T>> question) {
    return Library.get()
        .flatMap(library -> Library.onBuilder(() -> PipelineBuilder.ask(library, question)));
  }

  private static boolean isSupported(Layout operand) {
    long bytes = operand.type().bytes();
    return operand.dtype() == DType.FLOAT32 && bytes > 0 && bytes <= MAX_OPERAND_BYTES;
  }

  @Override
  public Optional<Team> lendTeam(int width) {
    return Library.get().flatMap(Library::openMp).map(openMp -> openMp.teamOfThisThread(width));
  }
}
