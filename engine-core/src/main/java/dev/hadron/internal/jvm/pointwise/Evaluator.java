package dev.hadron.internal.jvm.pointwise;

import dev.hadron.internal.jvm.tile.Tile;

/** A program with its tiles, for one thread: fill the inputs, run, and take the results. */
public interface Evaluator {
  Tile input(int position);

  /**
   * How many copies of a uniform input's value its tile must be given, once, before the first run.
   */
  int uniformCount();

  void run(int count);

  Tile result(int position);
}
