package dev.hadron.internal.dispatch;

import dev.hadron.internal.ir.primitive.Uniform;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The keys of random operators: one sequence, drawn on the caller in program order. */
public final class RandomKeys {
  private record Sequence(long seed, AtomicLong drawn) {
    Sequence(long seed) {
      // Mixed, so that the sequences of neighbouring seeds are unrelated.
      this(Uniform.bits(seed, 0), new AtomicLong());
    }

    long next() {
      return Uniform.bits(seed, drawn.getAndIncrement());
    }
  }

  private static final ThreadLocal<@Nullable LongSupplier> OWN = new ThreadLocal<>();
  private static volatile Sequence shared = new Sequence(ThreadLocalRandom.current().nextLong());

  private RandomKeys() {}

  public static void seed(long seed) {
    shared = new Sequence(seed);
  }

  /** The shared sequence's seed and position. */
  public static long[] state() {
    Sequence sequence = shared;
    return new long[] {sequence.seed, sequence.drawn.get()};
  }

  public static void restore(long[] state) {
    shared = new Sequence(state[0], new AtomicLong(state[1]));
  }

  public static long next() {
    return source().getAsLong();
  }

  /** What this thread draws from. */
  public static LongSupplier source() {
    LongSupplier own = OWN.get();
    return own != null ? own : () -> shared.next();
  }

  /** Runs {@code body} on a sequence of its own, for work whose time or thread must not matter. */
  public static <T> T withSeed(long seed, Supplier<T> body) {
    return from(new Sequence(seed)::next, body);
  }

  /** Runs {@code body} with this thread drawing from another source. */
  public static <T> T from(LongSupplier source, Supplier<T> body) {
    LongSupplier outer = OWN.get();
    OWN.set(source);
    try {
      return body.get();
    } finally {
      OWN.set(outer);
    }
  }
}
