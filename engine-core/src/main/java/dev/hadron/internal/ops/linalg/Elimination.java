package dev.hadron.internal.ops.linalg;

/** Gaussian elimination with partial pivoting, in place. */
final class Elimination {
  private Elimination() {}

  /**
   * Makes the upper triangle of {@code a} that of the eliminated matrix, and does the same to the
   * rows of {@code b}. Returns the sign of the row exchanges, or 0 if the matrix is singular.
   */
  static int triangulate(double[] a, int n, double[] b, int columns) {
    int sign = 1;
    for (int k = 0; k < n; k++) {
      int pivot = k;
      for (int row = k + 1; row < n; row++) {
        pivot = Math.abs(a[row * n + k]) <= Math.abs(a[pivot * n + k]) ? pivot : row;
      }
      if (a[pivot * n + k] == 0) {
        return 0;
      }
      if (pivot != k) {
        exchangeRows(a, n, pivot, k);
        exchangeRows(b, columns, pivot, k);
        sign = -sign;
      }
      for (int row = k + 1; row < n; row++) {
        double factor = a[row * n + k] / a[k * n + k];
        Matrices.subtractMultiple(a, row * n + k, k * n + k, factor, n - k);
        Matrices.subtractMultiple(b, row * columns, k * columns, factor, columns);
      }
    }
    return sign;
  }

  private static void exchangeRows(double[] values, int length, int first, int second) {
    for (int i = 0; i < length; i++) {
      double held = values[first * length + i];
      values[first * length + i] = values[second * length + i];
      values[second * length + i] = held;
    }
  }
}
