package dev.hadron.internal.backend;

import java.util.function.IntConsumer;

/** The threads that share one CPU kernel. The calling thread is one of them. */
public interface Team {
  /** A team of the calling thread alone. */
  Team SERIAL =
      new Team() {
        @Override
        public int width() {
          return 1;
        }

        @Override
        public void run(int parts, IntConsumer part) {
          for (int i = 0; i < parts; i++) {
            part.accept(i);
          }
        }
      };

  /** Work on the items from {@code from} up to {@code to}. */
  @FunctionalInterface
  interface Share {
    void run(long from, long to);
  }

  int width();

  /** Runs each part once. When all threads have stopped, throws the first thing that one threw. */
  void run(int parts, IntConsumer part);

  /** Shares out {@code items}, giving no thread fewer than {@code grain}. */
  default void split(long items, long grain, Share share) {
    long worthwhile = items / Math.max(1, grain);
    if (worthwhile >= 2 && width() > 1) {
      // Long work is cut finer than the team, so that a thread that loses its core delays little.
      int parts =
          (int) (worthwhile >= 32L * width() ? 4L * width() : Math.min(worthwhile, width()));
      long each = Math.ceilDiv(items, parts);
      run(
          parts,
          part -> share.run(Math.min(items, part * each), Math.min(items, (part + 1) * each)));
    } else if (items > 0) {
      share.run(0, items);
    }
  }
}
