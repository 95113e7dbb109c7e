package dev.hadron.gluon.data;

import dev.hadron.NDArray;
import dev.hadron.Scope;
import dev.hadron.internal.ops.Ops;
import dev.hadron.internal.ops.index.Take;

/** A dataset that is one large batch in memory. */
record ArrayDataset(Batch all) implements Dataset {
  ArrayDataset {
    if (all.size() > Integer.MAX_VALUE) {
      throw new IllegalArgumentException(
          "a dataset has at most "
              + Integer.MAX_VALUE
              + " samples, but this one has "
              + all.size());
    }
  }

  @Override
  public int size() {
    return (int) all.size();
  }

  @Override
  public Batch get(int... indices) {
    for (int index : indices) {
      if (index < 0 || index >= size()) {
        throw new IllegalArgumentException(
            "a dataset of " + size() + " samples has no sample " + index);
      }
    }
    return Scope.call(
        () -> {
          NDArray positions = NDArray.of(indices);
          return new Batch(rows(all.data(), positions), rows(all.label(), positions));
        });
  }

  private static NDArray rows(NDArray array, NDArray positions) {
    return Ops.apply(
        new Take(0),
        array,
        array.context().equals(positions.context()) ? positions : positions.to(array.context()));
  }
}
