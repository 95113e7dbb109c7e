package dev.hadron.testing;

import dev.hadron.internal.backend.Backend;
import dev.hadron.internal.backend.Backends;
import dev.hadron.internal.engine.Scheduler;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * An engine and a back end to run under.
 *
 * @param naive whether the engine is the naive one
 * @param backend {@code jvm} for the portable kernels alone, or a back end's name, such as {@code
 *     dnnl}
 */
public record Setup(boolean naive, String backend) {
  /** Returns both engines with the portable kernels, and with each back end that can run here. */
  public static List<Setup> all() {
    Stream<String> usable =
        Backends.found().stream().filter(found -> found.describe().isPresent()).map(Backend::name);
    return Stream.concat(Stream.of(Backends.PORTABLE), usable)
        .flatMap(name -> Stream.of(new Setup(false, name), new Setup(true, name)))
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
    scheduler.setNaive(naive);
    List<Backend> before = Backends.activate(chosen);
    return () -> {
      scheduler.setNaive(wasNaive);
      Backends.activate(before);
    };
  }

  @Override
  public String toString() {
    return (naive ? "naive" : "threaded") + " engine, " + backend;
  }
}
