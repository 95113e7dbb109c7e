package dev.hadron.internal.ops.linalg;

import java.util.Arrays;

/**
 * A Householder reflection of the last entries of a row, {@code I - scale v v'}, with LAPACK's
 * signs.
 */
final class Reflection {
  private final double[] vector;
  private final double scale;

  /** Finds the reflection that turns a run into zeros after its first entry. */
  Reflection(double[] values, int start, int length) {
    vector = Arrays.copyOfRange(values, start, start + length);
    double head = vector[0];
    double tail = Arrays.stream(vector, 1, length).reduce(0, Math::hypot);
    double image = -Math.copySign(Math.hypot(head, tail), head);
    scale = tail == 0 ? 0 : (image - head) / image;
    Arrays.setAll(vector, i -> i == 0 ? 1 : tail == 0 ? 0 : vector[i] / (head - image));
  }

  /** Multiplies the rows from {@code firstRow} on by it, from the right. */
  void applyToRows(double[] matrix, int columns, int firstRow) {
    for (int end = (firstRow + 1) * columns; end <= matrix.length; end += columns) {
      int start = end - vector.length;
      double factor = scale * Matrices.dot(matrix, start, vector, 0, vector.length);
      for (int i = 0; i < vector.length; i++) {
        matrix[start + i] -= factor * vector[i];
      }
    }
  }

  /** Multiplies a square matrix by it, from the left. */
  void applyToColumns(double[] matrix, int n) {
    int first = n - vector.length;
    double[] sums = new double[n];
    for (int i = 0; i < vector.length; i++) {
      for (int column = 0; column < n; column++) {
        sums[column] += vector[i] * matrix[(first + i) * n + column];
      }
    }
    for (int i = 0; i < vector.length; i++) {
      for (int column = 0; column < n; column++) {
        matrix[(first + i) * n + column] -= scale * vector[i] * sums[column];
      }
    }
  }
}
