package dev.hadron.gluon.nn;

import dev.hadron.NDArray;
import dev.hadron.gluon.Layer;
import dev.hadron.gluon.Parameter;
import dev.hadron.gluon.internal.Require;
import dev.hadron.ops.Nn;

/**
 * Replaces each index by its row of {@code weight} (count, size), on a new last axis. An index that
 * names no row fails the result.
 */
public final class Embedding extends Layer {
  private final Parameter weight;

  private Embedding(int count, int size) {
    weight =
        parameter(
            "weight",
            Parameter.of(
                Require.atLeast("Embedding", "number of rows", count, 1),
                Require.atLeast("Embedding", "size", size, 1)));
  }

  /** Returns a layer with this many rows of this size. */
  public static Embedding of(int count, int size) {
    return new Embedding(count, size);
  }

  /**
   * Returns the table, such as to tie an output layer to it with {@link dev.hadron.ops.Nn#linear}.
   */
  public Parameter weight() {
    return weight;
  }

  @Override
  protected NDArray forward(NDArray indices) {
    return Nn.embedding(indices, weight.data());
  }
}
