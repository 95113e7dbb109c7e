package dev.hadron.gluon.data;

import dev.hadron.NDArray;
import dev.hadron.Scope;
import java.util.function.UnaryOperator;

/** Labelled samples that can be fetched in any order, by several threads at once. */
public interface Dataset {
  /** Returns the number of samples. */
  int size();

  /** Returns these samples. A loader calls this in a scope, so temporaries need no closing. */
  Batch get(int... indices);

  /** Returns a dataset whose data goes through a function, a batch at a time. */
  default Dataset mapData(UnaryOperator<NDArray> transform) {
    Dataset source = this;
    return new Dataset() {
      @Override
      public int size() {
        return source.size();
      }

      @Override
      public Batch get(int... indices) {
        return Scope.call(
            () -> {
              Batch batch = source.get(indices);
              return new Batch(transform.apply(batch.data()), batch.label());
            });
      }
    };
  }

  /**
   * Returns the samples along the first axis of two arrays, which must stay open while it is used.
   */
  static Dataset of(NDArray data, NDArray labels) {
    return new ArrayDataset(new Batch(data, labels));
  }
}
