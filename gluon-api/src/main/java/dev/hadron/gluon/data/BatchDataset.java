package dev.hadron.gluon.data;

import dev.hadron.Scope;
import java.util.function.Function;

/** A dataset that is made a batch at a time. */
record BatchDataset(int size, Function<int[], Batch> batchOf) implements Dataset {
  @Override
  public Batch get(int... indices) {
    Indices.require(size, indices);
    return Scope.call(() -> batchOf.apply(indices));
  }
}
