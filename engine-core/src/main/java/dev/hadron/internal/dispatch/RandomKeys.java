package dev.hadron.internal.dispatch;

import dev.hadron.internal.ir.primitive.Uniform;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The keys of random operators: one sequence, drawn on the caller in program order. */
public final class RandomKeys {
  private record Sequence(long seed, AtomicLong drawn) {
    Sequence(long seed) {
      // Mixed, so that the sequences of neighbouring seeds are unrelated.
      this(Uniform.bits(seed, 0), new AtomicLong());
    }
  }

  private static final ThreadLocal<@Nullable Sequence> OWN = new ThreadLocal<>();
  private static volatile Sequence shared = new Sequence(ThreadLocalRandom.current().nextLong());

  private RandomKeys() {}

  public static void seed(long seed) {
    shared = new Sequence(seed);
  }

  public static long next() {
    Sequence own = OWN.get();
    Sequence sequence = own != null ? own : shared;
    return Uniform.bits(sequence.seed, sequence.drawn.getAndIncrement());
  }

  /** Runs {@code body} on a sequence of its own, for work whose time or thread must not matter. */
  public static <T> T withSeed(long seed, Supplier<T> body) {
    Sequence outer = OWN.get();
    OWN.set(new Sequence(seed));
    try {
      return body.get();
    } finally {
      OWN.set(outer);
    }
  }
}
