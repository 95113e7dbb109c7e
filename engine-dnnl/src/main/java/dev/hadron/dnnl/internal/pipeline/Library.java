package dev.hadron.dnnl.internal.pipeline;

import static org.bytedeco.dnnl.global.dnnl.dnnl_cpu;
import static org.bytedeco.dnnl.global.dnnl.dnnl_cpu_isa_avx512_core;
import static org.bytedeco.dnnl.global.dnnl.dnnl_engine_create;
import static org.bytedeco.dnnl.global.dnnl.dnnl_get_effective_cpu_isa;
import static org.bytedeco.dnnl.global.dnnl.dnnl_out_of_memory;
import static org.bytedeco.dnnl.global.dnnl.dnnl_set_primitive_cache_capacity;
import static org.bytedeco.dnnl.global.dnnl.dnnl_stream_create;
import static org.bytedeco.dnnl.global.dnnl.dnnl_stream_default_flags;
import static org.bytedeco.dnnl.global.dnnl.dnnl_success;
import static org.bytedeco.dnnl.global.dnnl.dnnl_version;

import dev.hadron.HadronException;
import dev.hadron.internal.base.Futures;
import dev.hadron.internal.base.Lazy;
import dev.hadron.internal.base.Warnings;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import org.bytedeco.dnnl.dnnl_engine;
import org.bytedeco.dnnl.dnnl_stream;
import org.bytedeco.dnnl.dnnl_version_t;
import org.bytedeco.dnnl.global.dnnl;
import org.bytedeco.javacpp.Loader;
import org.jspecify.annotations.Nullable;

/**
 * The loaded library, with its one engine, a stream for each thread of a lane, and the thread that
 * makes primitives.
 */
public final class Library {
  private static final Lazy<Optional<Library>> LOADED = new Lazy<>(Library::load);

  /**
   * A primitive is tuned to the OpenMP settings of the thread that makes it, and OpenMP keeps state
   * for each thread that calls it. So callers, who may be many, hand that work to this one.
   */
  private static final ExecutorService BUILDER =
      Executors.newSingleThreadExecutor(
          Thread.ofPlatform().daemon().name("hadron-dnnl-builder").factory());

  private final dnnl_engine engine = new dnnl_engine();
  private final @Nullable OpenMp openMp;

  @SuppressWarnings("ThreadLocalUsage") // there is one library
  private final ThreadLocal<dnnl_stream> streams = ThreadLocal.withInitial(this::newStream);

  private Library(Path bindings) {
    check("creating its engine", dnnl_engine_create(engine, dnnl_cpu, 0));
    // Hadron's own cache is the bound: this one would keep what that evicts.
    check("turning its cache off", dnnl_set_primitive_cache_capacity(0));
    openMp = OpenMp.usedBy(bindings).orElse(null);
  }

  /** Returns the library, or nothing if it cannot be loaded, which is logged once. */
  public static Optional<Library> get() {
    return LOADED.get();
  }

  private static Optional<Library> load() {
    try {
      return Optional.of(
          onBuilder(
              () -> new Library(Path.of(OpenMp.withBriefSpinning(() -> Loader.load(dnnl.class))))));
    } catch (LinkageError | RuntimeException e) {
      Warnings.log(
          Library.class,
          "oneDNN cannot be loaded, so the slower JVM kernels are used: {}",
          e.toString());
      return Optional.empty();
    }
  }

  /**
   * Runs work on the builder thread, and waits for it even if interrupted: it may be making native
   * objects.
   */
  public static <T> T onBuilder(Supplier<T> work) {
    return Futures.join(CompletableFuture.supplyAsync(work, BUILDER));
  }

  static void check(String doing, int status) {
    if (status != dnnl_success) {
      throw new HadronException(
          "oneDNN failed while "
              + doing
              + ": "
              + (status == dnnl_out_of_memory ? "out of memory" : "status " + status),
          null);
    }
  }

  public String version() {
    dnnl_version_t version = dnnl_version();
    return version.major() + "." + version.minor() + "." + version.patch();
  }

  public boolean hasAvx512() {
    return (dnnl_get_effective_cpu_isa() & dnnl_cpu_isa_avx512_core) == dnnl_cpu_isa_avx512_core;
  }

  dnnl_engine engine() {
    return engine;
  }

  /** Sets how many threads the primitives that this thread makes or runs are to use. */
  void setThreads(int count) {
    if (openMp != null) {
      openMp.setThreads(count);
    }
  }

  /** The calling thread's stream. */
  dnnl_stream stream() {
    return streams.get();
  }

  public Optional<OpenMp> openMp() {
    return Optional.ofNullable(openMp);
  }

  private dnnl_stream newStream() {
    var stream = new dnnl_stream();
    check("creating a stream", dnnl_stream_create(stream, engine, dnnl_stream_default_flags));
    return stream;
  }
}
