package dev.hadron.internal.jvm.simd;

import dev.hadron.internal.backend.Matrix;
import org.jspecify.annotations.Nullable;

/**
 * The loops of the layer kernels. The three transforms are those of Winograd's convolution, on
 * polynomials at six points; their vectors must be at least {@link Simd#lanes} long.
 */
public interface LayerLoops {
  int POINTS = 6;

  /** Scales what is negative, and then clips. NaN stays NaN. */
  record Ramp(float slope, float floor, float ceiling) {
    public static final Ramp IDENTITY =
        new Ramp(1, Float.NEGATIVE_INFINITY, Float.POSITIVE_INFINITY);

    float apply(float x) {
      float scaled = slope != 1 && x < 0 ? x * slope : x; // spares a mispredicted branch
      return scaled < floor ? floor : scaled > ceiling ? ceiling : scaled;
    }
  }

  /** From the coefficients of a polynomial with so many terms, at most five, to its six values. */
  void evaluate(int terms, Lines from, Lines to, int groups, int length);

  /** The transpose of {@link #evaluate}. */
  void gather(int terms, Lines from, Lines to, int groups, int length);

  /** The transpose of the interpolation from six values to six coefficients. */
  void spread(Lines from, Lines to, int groups, int length);

  /** Replaces a layer's sums by {@code ramp(sums + bias + residual)}. The bias is one row. */
  void finish(
      Matrix sums,
      @Nullable Matrix bias,
      @Nullable Matrix residual,
      Ramp ramp,
      int rows,
      int columns);

  /** Adds to each row in turn, so the rows of {@code sums} may overlap. */
  void add(Matrix sums, Matrix terms, int rows, int columns);
}
