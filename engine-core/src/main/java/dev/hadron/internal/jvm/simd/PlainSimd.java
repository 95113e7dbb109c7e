package dev.hadron.internal.jvm.simd;

import java.util.Optional;

/** The loops for a JVM without the Vector API, and the reference for those with it. */
final class PlainSimd implements Simd {
  private static final int ROWS = 4;
  private static final int COLUMNS = 4;

  @Override
  public int lanes() {
    return 1;
  }

  @Override
  public int rows() {
    return ROWS;
  }

  @Override
  public int columns() {
    return COLUMNS;
  }

  @Override
  public float sum(float[] values, int count) {
    double sum = 0;
    for (int i = 0; i < count; i++) {
      sum += values[i];
    }
    return (float) sum;
  }

  @Override
  public void multiplyAdd(
      float[] a, int aRow, float[] b, int column, float[] c, int cRow, int depth) {
    for (int row = 0; row < ROWS; row++) {
      int i = (cRow + row) * PITCH;
      float c0 = 0, c1 = 0, c2 = 0, c3 = 0;
      for (int k = 0; k < depth; k++) {
        float scale = a[(aRow + row) * PITCH + k];
        int at = column * DEPTH + k * COLUMNS;
        c0 += scale * b[at];
        c1 += scale * b[at + 1];
        c2 += scale * b[at + 2];
        c3 += scale * b[at + 3];
      }
      c[i + column] += c0;
      c[i + column + 1] += c1;
      c[i + column + 2] += c2;
      c[i + column + 3] += c3;
    }
  }

  @Override
  public Optional<ReductionLoops> reductionLoops() {
    return Optional.empty();
  }

  @Override
  public Optional<PowerLoop> powerLoop() {
    return Optional.empty();
  }

  @Override
  public Optional<LayerLoops> layerLoops() {
    return Optional.empty();
  }

  /**
   * Without the instruction, {@link Math#fma} takes a microsecond. A double holds the product
   * exactly.
   */
  @Override
  public void fuse(float[] out, float[] a, float[] b, float[] c, int count) {
    for (int i = 0; i < count; i++) {
      out[i] = (float) ((double) a[i] * b[i] + c[i]);
    }
  }
}
