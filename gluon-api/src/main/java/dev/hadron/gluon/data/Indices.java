package dev.hadron.gluon.data;

/** Checks the indices of samples. */
final class Indices {
  private Indices() {}

  static void require(int size, int... indices) {
    for (int index : indices) {
      if (index < 0 || index >= size) {
        throw new IllegalArgumentException(
            "a dataset of " + size + " samples has no sample " + index);
      }
    }
  }
}
