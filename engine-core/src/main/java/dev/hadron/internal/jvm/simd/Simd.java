package dev.hadron.internal.jvm.simd;

import java.util.Optional;

/** Hand-vectorized float32 loops. */
public interface Simd {
  /** The Vector API's loops if the JVM has it, and otherwise plain ones. */
  Simd BEST = SimdLoader.load();

  /** The most terms that one call of {@link #multiplyAdd} sums. */
  int DEPTH = 256;

  /** The most columns in the blocks of {@link #multiplyAdd}. */
  int WIDTH = 256;

  /**
   * The distance between rows in those blocks. A constant, so that bounds checks leave the loop;
   * and not a power of two, so that rows do not compete for the same cache sets.
   */
  int PITCH = 272;

  /** Floats in one vector, or 1 for plain loops. */
  int lanes();

  /** Rows of the product that {@link #multiplyAdd} computes at once. It divides 8. */
  int rows();

  /**
   * Columns of the product that {@link #multiplyAdd} computes at once. It divides {@link #WIDTH}.
   */
  int columns();

  /** Stores {@code a * b + c}, with the product unrounded. */
  void fuse(float[] out, float[] a, float[] b, float[] c, int count);

  float sum(float[] values, int count);

  /**
   * Adds to the patch of {@code c} at {@code cRow} and this column the first {@code depth} terms of
   * a times b. That is in panels of {@link #DEPTH} rows by {@link #columns}, each contiguous, so
   * that one stays in the first-level cache.
   */
  void multiplyAdd(float[] a, int aRow, float[] b, int column, float[] c, int cRow, int depth);

  /** Returns the loops of the layer kernels, which gain nothing without vectors. */
  Optional<LayerLoops> layerLoops();

  /** Returns the reductions that need no tiles, which gain nothing without vectors either. */
  Optional<ReductionLoops> reductionLoops();

  /** Returns the loop of powers, if there are vectors. */
  Optional<PowerLoop> powerLoop();
}
