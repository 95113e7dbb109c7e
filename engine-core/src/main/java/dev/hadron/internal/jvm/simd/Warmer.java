package dev.hadron.internal.jvm.simd;

import dev.hadron.internal.base.Warnings;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/**
 * Until the JIT has compiled it, vector code is a hundred times slower than plain loops. So a
 * vector loop that has earned it is run on scratch data in the background, and used once it is the
 * faster.
 */
public final class Warmer {

  /** Steps times elements. Plain loops take some tens of milliseconds for this many. */
  private static final long HOT_WORK = 50_000_000;

  private static final Duration PATIENCE = Duration.ofSeconds(20);

  /** Short, since the JIT drops a request for a method that has not run for 50 ms. */
  private static final Duration TIME_FOR_THE_JIT = Duration.ofMillis(5);

  private static final int CALLS_PER_ROUND = 200;

  /** The optimizing compiler takes a method up after 5,000 calls. */
  private static final int ROUNDS_TO_BE_NOTICED = 30;

  /** Later rounds are cut short, since their garbage makes the heap grow while the JIT works. */
  private static final Duration REMINDER = Duration.ofNanos(300_000);

  /** A loop on scratch data. */
  @FunctionalInterface
  public interface Contender {
    /**
     * Brief runs make the JIT notice it. They are brief since, until then, every vector is garbage.
     */
    void run(boolean isBrief);
  }

  private static final ExecutorService THREAD =
      Executors.newSingleThreadExecutor(
          Thread.ofPlatform().daemon().name("hadron-loop-warmer").factory());

  private final AtomicLong plainWork = new AtomicLong();

  /**
   * Notes work that plain loops are doing, and starts {@code warming} once, when that is enough.
   */
  public void note(long work, Runnable warming) {
    long before = plainWork.getAndAdd(work);
    if (before < HOT_WORK && before + work >= HOT_WORK) {
      THREAD.execute(
          () -> {
            try {
              warming.run();
            } catch (RuntimeException | LinkageError e) {
              Warnings.log(
                  Warmer.class,
                  "A vector loop could not be prepared, so plain ones stay in use",
                  e);
            }
          });
    }
  }

  /** Runs the candidate until it is as quick as its rival, and returns whether it became so. */
  public static boolean overtakes(Contender candidate, Contender rival) {
    long toBeat = Long.MAX_VALUE;
    long start = System.nanoTime();
    for (int round = 0; System.nanoTime() - start < PATIENCE.toNanos(); round++) {
      toBeat = Math.min(toBeat, time(rival));
      callBriefly(candidate, round < ROUNDS_TO_BE_NOTICED ? Long.MAX_VALUE : REMINDER.toNanos());
      if (time(candidate) <= toBeat) {
        return true;
      }
      LockSupport.parkNanos(TIME_FOR_THE_JIT.toNanos());
    }
    return false;
  }

  private static void callBriefly(Contender loop, long maxNanos) {
    long start = System.nanoTime();
    for (int call = 0; call < CALLS_PER_ROUND && System.nanoTime() - start < maxNanos; call++) {
      loop.run(true);
    }
  }

  /** The second of two runs, since the first may find the cache cold. */
  private static long time(Contender loop) {
    loop.run(false);
    long start = System.nanoTime();
    loop.run(false);
    return System.nanoTime() - start;
  }
}
