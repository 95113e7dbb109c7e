package dev.hadron.testing;

import static java.util.Objects.requireNonNull;

import dev.hadron.internal.backend.Backend;
import dev.hadron.internal.backend.Backends;
import dev.hadron.internal.engine.Scheduler;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An engine and a back end to run under. Immutable. */
public final class Setup {
  private final String backend;
  private final boolean isNaive;

  private Setup(String backend, boolean isNaive) {
    this.backend = requireNonNull(backend, "backend");
    this.isNaive = isNaive;
  }

  /**
   * Returns the threaded engine with a back end, such as {@code dnnl}, or with the portable kernels
   * alone for {@code jvm}.
   */
  public static Setup of(String backend) {
    return new Setup(backend, false);
  }

  /** Returns the same with the naive engine. */
  public Setup naive() {
    return new Setup(backend, true);
  }

  /** Returns the back end's name. */
  public String backend() {
    return backend;
  }

  /** Returns whether the engine is the naive one. */
  public boolean isNaive() {
    return isNaive;
  }

  /** Returns both engines with the portable kernels, and with each back end that can run here. */
  public static List<Setup> all() {
    Stream<String> usable =
        Backends.found().stream().filter(found -> found.describe().isPresent()).map(Backend::name);
    return Stream.concat(Stream.of(Backends.PORTABLE), usable)
        .flatMap(name -> Stream.of(of(name), of(name).naive()))
        .toList();
  }

  /** Runs {@code body} with the whole JVM switched to this setup, and returns its result. */
  public <T> T call(Supplier<T> body) {
    Runnable restore = activate();
    try {
      return body.get();
    } finally {
      restore.run();
    }
  }

  /** Switches the JVM, once queued work has ended, and returns what switches it back. */
  Runnable activate() {
    List<Backend> chosen = Backends.named(Set.of(backend));
    Scheduler scheduler = Scheduler.get();
    boolean wasNaive = scheduler.isNaive();
    scheduler.setNaive(isNaive);
    List<Backend> before = Backends.activate(chosen);
    return () -> {
      scheduler.setNaive(wasNaive);
      Backends.activate(before);
    };
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Setup setup
        && backend.equals(setup.backend)
        && isNaive == setup.isNaive;
  }

  @Override
  public int hashCode() {
    return Objects.hash(backend, isNaive);
  }

  @Override
  public String toString() {
    return (isNaive ? "naive" : "threaded") + " engine, " + backend;
  }
}
