package dev.hadron.dnnl.internal;

import dev.hadron.dnnl.internal.pipeline.Library;
import dev.hadron.dnnl.internal.pipeline.Pipeline;
import dev.hadron.dnnl.internal.pipeline.PipelineBuilder;
import dev.hadron.dnnl.internal.pipeline.PostOps;
import dev.hadron.dnnl.internal.pipeline.Recipe;
import dev.hadron.internal.backend.Kernel;
import dev.hadron.internal.backend.Launch;
import dev.hadron.internal.backend.Signature;
import dev.hadron.internal.base.BoundedCache;
import dev.hadron.internal.ops.nn.FusedLayer;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A kernel that finds its native objects in a bounded cache at each run, and makes them again if
 * they have been evicted. So plans hold nothing native, however many there are.
 */
final class DnnlKernel implements Kernel {
  /** Enough for the distinct layers of a large network, forward and backward. */
  static final int MAX_PIPELINES = 512;

  /**
   * Compared at every run, when the last kernel has emptied the processor's caches. So each
   * signature has one key while it is cached, and that is found by identity.
   */
  private record Key(int hash, Signature signature, int threads) {
    static Key of(Signature signature, int threads) {
      return new Key(31 * signature.hashCode() + threads, signature, threads);
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Key key && threads == key.threads && signature.equals(key.signature);
    }

    @Override
    public int hashCode() {
      return hash;
    }
  }

  /** Refusals are kept too, so that oneDNN is asked only once. */
  private record Built(Key key, Optional<Pipeline> pipeline) {}

  private static final BoundedCache<Key, Built> PIPELINES =
      new BoundedCache<>(
          MAX_PIPELINES, _ -> 1, built -> built.pipeline.ifPresent(Pipeline::release));

  private final Library library;
  private final Recipe recipe;
  private final Key key;
  private final String implementation;
  private final long workspaceBytes;

  /** Not a reference: whoever pinned it may have let it go. */
  private volatile @Nullable Pipeline pinned;

  private DnnlKernel(Library library, Recipe recipe, Key key, Pipeline pipeline) {
    this.library = library;
    this.recipe = recipe;
    this.key = key;
    this.implementation = "dnnl:" + pipeline.implementation();
    this.workspaceBytes = pipeline.workspaceBytes();
  }

  static Optional<Kernel> of(Library library, Recipe recipe, int threads) {
    Built built = acquire(library, recipe, Key.of(recipe.signature(), threads));
    return built.pipeline.map(
        pipeline -> {
          pipeline.release();
          return new DnnlKernel(library, recipe, built.key, pipeline);
        });
  }

  static int cachedPipelines() {
    return PIPELINES.size();
  }

  private static Built acquire(Library library, Recipe recipe, Key key) {
    Built cached = PIPELINES.get(key);
    if (cached != null && cached.pipeline.map(Pipeline::tryRetain).orElse(true)) {
      return cached;
    }
    var built =
        new Built(
            key, Library.onBuilder(() -> PipelineBuilder.build(library, recipe, key.threads)));
    built.pipeline.ifPresent(Pipeline::retain);
    PIPELINES.put(key, built);
    return built;
  }

  @Override
  public Signature signature() {
    return recipe.signature();
  }

  @Override
  public String implementation() {
    return implementation;
  }

  @Override
  public long workspaceBytes() {
    return workspaceBytes;
  }

  @Override
  public boolean canOverwrite(int input) {
    return signature().op() instanceof FusedLayer layer
        && PostOps.sumsInPlace(layer)
        && input == signature().inputs().size() - 1;
  }

  @Override
  public Runnable pin() {
    Pipeline pipeline = acquire();
    pinned = pipeline;
    return pipeline::release;
  }

  private Pipeline acquire() {
    Pipeline own = pinned;
    return own != null && own.tryRetain()
        ? own
        : acquire(library, recipe, key)
            .pipeline
            .orElseThrow(
                () -> new IllegalStateException("oneDNN now declines " + recipe.signature()));
  }

  @Override
  public void run(Launch launch) {
    Pipeline pipeline = acquire();
    try {
      if (pipeline.workspaceBytes() > workspaceBytes) {
        throw new IllegalStateException(
            "oneDNN now needs more workspace for " + recipe.signature());
      }
      pipeline.run(launch);
    } finally {
      pipeline.release();
    }
  }
}
