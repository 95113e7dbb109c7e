package dev.hadron.internal.jvm.pointwise;

import dev.hadron.internal.base.BoundedCache;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The generated loop of one shape, once it has earned one. Until the JIT has compiled it, vector
 * code is a hundred times slower than the interpreter. So it is warmed on scratch tiles in the
 * background, and published only when it is the faster. Since the bits are the same, no result
 * depends on when that happens.
 */
final class HotLoop {
  private static final Logger LOG = LoggerFactory.getLogger(HotLoop.class);

  /** Steps times elements. Interpreting this many takes some tens of milliseconds. */
  private static final long HOT_WORK = 50_000_000;

  private static final Duration PATIENCE = Duration.ofSeconds(20);
  private static final Duration TIME_FOR_THE_JIT = Duration.ofMillis(20);
  private static final int CALLS_PER_ROUND = 400;
  private static final int WARMING_COUNT = 128;

  private static final BoundedCache<LoopShape, HotLoop> LOOPS =
      new BoundedCache<>(512, _ -> 1, _ -> {});
  private static final ExecutorService WARMER =
      Executors.newSingleThreadExecutor(
          Thread.ofPlatform().daemon().name("hadron-loop-warmer").factory());

  private final LoopShape shape;
  private final AtomicLong interpretedWork = new AtomicLong();
  private volatile @Nullable VectorLoop loop;

  private HotLoop(LoopShape shape) {
    this.shape = shape;
  }

  static HotLoop of(LoopShape shape) {
    return LOOPS.get(shape, HotLoop::new);
  }

  /**
   * Returns the loop's evaluator if it is ready, and otherwise notes the work that it would have
   * done.
   */
  @Nullable Evaluator evaluatorFor(
      long elements, int capacity, float[] constants, Interpreter interpreter) {
    VectorLoop ready = loop;
    if (ready != null) {
      return ready.newEvaluator(shape, constants, capacity);
    }
    long work = elements * interpreter.stepCount();
    long before = interpretedWork.getAndAdd(work);
    if (before < HOT_WORK && before + work >= HOT_WORK) {
      WARMER.execute(() -> warm(constants, interpreter));
    }
    return null;
  }

  private void warm(float[] constants, Interpreter interpreter) {
    try {
      VectorLoop candidate = LoopGenerator.generate(shape);
      Evaluator generated = candidate.newEvaluator(shape, constants, WARMING_COUNT);
      long rival = quickestRun(interpreter.newEvaluator(WARMING_COUNT));
      long start = System.nanoTime();
      while (System.nanoTime() - start < PATIENCE.toNanos()) {
        if (quickestRun(generated) <= rival) {
          loop = candidate;
          return;
        }
        LockSupport.parkNanos(TIME_FOR_THE_JIT.toNanos());
      }
      LOG.debug("A generated loop never beat the interpreter: {}", shape);
    } catch (RuntimeException | LinkageError e) {
      LOG.warn("A pointwise loop could not be generated, and stays interpreted", e);
    }
  }

  private static long quickestRun(Evaluator evaluator) {
    long quickest = Long.MAX_VALUE;
    for (int call = 0; call < CALLS_PER_ROUND; call++) {
      long start = System.nanoTime();
      evaluator.run(WARMING_COUNT);
      quickest = Math.min(quickest, System.nanoTime() - start);
    }
    return quickest;
  }
}
