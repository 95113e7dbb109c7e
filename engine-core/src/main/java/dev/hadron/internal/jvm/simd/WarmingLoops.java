package dev.hadron.internal.jvm.simd;

import dev.hadron.internal.backend.Matrix;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Runs each loop on plain arrays until its vector form has been compiled. */
final class WarmingLoops implements LayerLoops {
  static final LayerLoops INSTANCE =
      new WarmingLoops(new PlainLayerLoops(), new VectorLayerLoops());

  private static final int LENGTH = 131;
  private static final int VARIANTS = 8;
  private static final int GROUPS = 3;

  /**
   * One call on scratch memory. Its variants take every branch that real calls do, so that the JIT
   * leaves none out.
   */
  @FunctionalInterface
  private interface Exercise {
    void run(LayerLoops loops, MemorySegment scratch, int variant, int length);
  }

  private final class Loop {
    private final Exercise exercise;
    private final Warmer warmer = new Warmer();
    private volatile LayerLoops current = plain;

    Loop(Exercise exercise) {
      this.exercise = exercise;
    }

    LayerLoops forWork(long elements) {
      LayerLoops loops = current;
      if (loops.equals(plain)) {
        warmer.note(elements * POINTS * POINTS, this::warm);
      }
      return loops;
    }

    private void warm() {
      try (var arena = Arena.ofShared()) {
        MemorySegment scratch =
            arena.allocate(2L * POINTS * GROUPS * LENGTH * Float.BYTES, Long.BYTES);

        if (Warmer.overtakes(contender(vector, scratch), contender(plain, scratch))) {
          current = vector;
        }
      }
    }

    /** Brief runs take the variants in turn. */
    private Warmer.Contender contender(LayerLoops loops, MemorySegment scratch) {
      var calls = new AtomicInteger();
      return isBrief -> {
        int variant = isBrief ? calls.getAndIncrement() % VARIANTS : GROUPS - 1;
        exercise.run(loops, scratch, variant, isBrief ? Simd.BEST.lanes() + variant : LENGTH);
      };
    }
  }

  private final LayerLoops plain;
  private final LayerLoops vector;
  private final Loop evaluate;
  private final Loop gather;
  private final Loop spread;
  private final Loop finish;
  private final Loop add;

  private WarmingLoops(LayerLoops plain, LayerLoops vector) {
    this.plain = plain;
    this.vector = vector;
    evaluate =
        new Loop(
            (loops, memory, i, length) ->
                loops.evaluate(
                    2 + i % 4,
                    lines(memory, 0, 0, 1 + i % 5),
                    lines(memory, 1, 0, POINTS),
                    groups(i),
                    length));
    gather =
        new Loop(
            (loops, memory, i, length) ->
                loops.gather(
                    2 + i % 4,
                    lines(memory, 0, 0, POINTS),
                    lines(memory, 1, 0, 1 + i % 5),
                    groups(i),
                    length));
    spread =
        new Loop(
            (loops, memory, i, length) ->
                loops.spread(
                    lines(memory, 0, i % POINTS, i == 7 ? 2 : POINTS),
                    lines(memory, 1, 0, POINTS),
                    groups(i),
                    length));
    finish =
        new Loop(
            (loops, memory, i, length) -> {
              memory.set(
                  ValueLayout.JAVA_FLOAT, (long) (length - 1) * Float.BYTES, i % 2 == 0 ? i : -i);
              Matrix terms = Matrix.ofRows(memory, GROUPS * LENGTH, LENGTH);
              loops.finish(
                  Matrix.ofRows(memory, 0, LENGTH),
                  i % 2 == 0 ? null : terms,
                  i % 3 == 0 ? null : terms,
                  new Ramp(i < VARIANTS / 2 ? 0.5f : 1, -1, 1),
                  groups(i),
                  length);
            });
    add =
        new Loop(
            (loops, memory, i, length) ->
                loops.add(
                    Matrix.ofRows(memory, 0, LENGTH),
                    Matrix.ofRows(memory, GROUPS * LENGTH, LENGTH),
                    groups(i),
                    length));
  }

  private static Lines lines(MemorySegment memory, int half, int first, int end) {
    return new Lines(
        memory, (long) half * POINTS * GROUPS * LENGTH, GROUPS * LENGTH, LENGTH, first, end);
  }

  private static int groups(int variant) {
    return 1 + variant % GROUPS;
  }

  @Override
  public void evaluate(int terms, Lines from, Lines to, int groups, int length) {
    evaluate.forWork((long) groups * length).evaluate(terms, from, to, groups, length);
  }

  @Override
  public void gather(int terms, Lines from, Lines to, int groups, int length) {
    gather.forWork((long) groups * length).gather(terms, from, to, groups, length);
  }

  @Override
  public void spread(Lines from, Lines to, int groups, int length) {
    spread.forWork((long) groups * length).spread(from, to, groups, length);
  }

  @Override
  public void finish(
      Matrix sums,
      @Nullable Matrix bias,
      @Nullable Matrix residual,
      Ramp ramp,
      int rows,
      int columns) {
    finish.forWork((long) rows * columns).finish(sums, bias, residual, ramp, rows, columns);
  }

  @Override
  public void add(Matrix sums, Matrix terms, int rows, int columns) {
    add.forWork((long) rows * columns).add(sums, terms, rows, columns);
  }
}
