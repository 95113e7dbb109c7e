package dev.hadron.dnnl.internal;

import dev.hadron.dnnl.internal.pipeline.Declined;
import dev.hadron.dnnl.internal.pipeline.LaneTeam;
import dev.hadron.dnnl.internal.pipeline.Library;
import dev.hadron.dnnl.internal.pipeline.PipelineBuilder;
import dev.hadron.dnnl.internal.pipeline.Recipe;
import dev.hadron.dnnl.internal.pipeline.Sgemm;
import dev.hadron.dnnl.internal.recipe.Recipes;
import dev.hadron.dnnl.internal.recipe.Shares;
import dev.hadron.internal.backend.Backend;
import dev.hadron.internal.backend.Backends;
import dev.hadron.internal.backend.Gemm;
import dev.hadron.internal.backend.Kernel;
import dev.hadron.internal.backend.Signature;
import dev.hadron.internal.backend.Team;
import dev.hadron.internal.ir.Packing;
import dev.hadron.internal.ir.primitive.Matmul;
import dev.hadron.internal.ops.nn.FusedLayer;
import java.util.Optional;
import java.util.function.Function;

/** Matrix products and the layers of networks in float32, on oneDNN. */
public final class DnnlBackend implements Backend {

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
    try {
      return offer(request);
    } catch (Declined _) {
      return Optional.empty();
    }
  }

  @Override
  public Optional<String> whyCpuKernelDeclined(Signature request) {
    try {
      if (request.op() instanceof Matmul) {
        request.operands().forEach(Recipes::requireFloat32);
        var _ = library();
      }
      var _ = offer(request);
      return Optional.empty();
    } catch (Declined declined) {
      return Optional.of("oneDNN declined: " + declined.getMessage());
    }
  }

  @Override
  public Optional<Packing> preferredCpuPacking(Signature request) {
    if (!(request.op() instanceof FusedLayer layer)) {
      return Optional.empty();
    }
    try {
      Function<PipelineBuilder, Optional<Packing>> question =
          Recipes.packingQuestion(request, layer);
      Library library = library();
      return Library.onBuilder(() -> PipelineBuilder.ask(library, question));
    } catch (Declined _) {
      return Optional.empty();
    }
  }

  private static Optional<Kernel> offer(Signature request) {
    return Recipes.find(request)
        .map(
            recipe ->
                shared(recipe)
                    .or(() -> DnnlKernel.of(library(), recipe, Backends.laneWidth()))
                    .orElseThrow(() -> new Declined(PipelineBuilder.NO_IMPLEMENTATION)));
  }

  /** Without OpenMP, oneDNN cannot be kept to one thread. */
  private static Optional<Kernel> shared(Recipe whole) {
    return library()
        .openMp()
        .flatMap(_ -> Shares.of(whole.signature()))
        .flatMap(shares -> SharedKernel.of(whole.signature(), shares, DnnlBackend::serial));
  }

  private static Optional<Kernel> serial(Signature part) {
    try {
      return Recipes.find(part).flatMap(recipe -> DnnlKernel.of(library(), recipe, 1));
    } catch (Declined _) {
      return Optional.empty();
    }
  }

  private static Library library() {
    return Library.get().orElseThrow(() -> new Declined("its library cannot be loaded"));
  }

  @Override
  public Optional<Gemm> lendGemm() {
    return Library.get()
        .flatMap(library -> library.openMp().map(openMp -> new Sgemm(library, openMp)));
  }

  @Override
  public Optional<Team> lendTeam(Team own) {
    return Library.get()
        .flatMap(Library::openMp)
        .map(openMp -> new LaneTeam(own, openMp.team(own.width())));
  }
}
