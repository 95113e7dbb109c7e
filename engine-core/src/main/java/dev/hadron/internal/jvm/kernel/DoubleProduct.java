package dev.hadron.internal.jvm.kernel;

import dev.hadron.DType;
import dev.hadron.internal.backend.Gemm;
import dev.hadron.internal.jvm.tile.DoubleTile;
import java.util.Arrays;
import java.util.stream.Stream;

/** A float64 product by rows, which adds four terms in each pass over a row of the result. */
final class DoubleProduct {
  private static final int TERMS = 4;

  /** So many rows of the result share each copy of b's rows. */
  private static final int BAND_ROWS = 32;

  private DoubleProduct() {}

  static boolean suits(Gemm.Product block) {
    return block.a().dtype() == DType.FLOAT64 && block.depth() >= TERMS;
  }

  static void multiply(Gemm.Product block) {
    int width = block.columns();
    var factors = new DoubleTile(new double[TERMS]);
    DoubleTile[] terms = zeros(TERMS, width);
    for (int top = 0; top < block.rows(); top += BAND_ROWS) {
      DoubleTile[] sums = zeros(Math.min(BAND_ROWS, block.rows() - top), width);
      for (long k = 0; k < block.depth(); k += TERMS) {
        int count = (int) Math.min(TERMS, block.depth() - k);
        for (int i = 0; i < count; i++) {
          terms[i].readRow(block.b(), k + i, 0, width);
        }
        // The last pass is filled up with zeros on both sides, since 0 times infinity is NaN.
        for (int i = count; i < TERMS; i++) {
          Arrays.fill(terms[i].values(), 0);
          factors.values()[i] = 0;
        }
        for (int row = 0; row < sums.length; row++) {
          factors.readRow(block.a().from(top, k), row, 0, count);
          addFour(sums[row].values(), factors.values(), terms);
        }
      }
      for (int row = 0; row < sums.length; row++) {
        sums[row].writeRow(block.c(), top + row, 0, width);
      }
    }
  }

  private static DoubleTile[] zeros(int rows, int width) {
    return Stream.generate(() -> new DoubleTile(new double[width]))
        .limit(rows)
        .toArray(DoubleTile[]::new);
  }

  private static void addFour(double[] sums, double[] factors, DoubleTile[] terms) {
    double[] a = terms[0].values(), b = terms[1].values();
    double[] c = terms[2].values(), d = terms[3].values();
    double p = factors[0], q = factors[1], r = factors[2], s = factors[3];
    for (int i = 0; i < sums.length; i++) {
      sums[i] = sums[i] + p * a[i] + q * b[i] + r * c[i] + s * d[i];
    }
  }
}
