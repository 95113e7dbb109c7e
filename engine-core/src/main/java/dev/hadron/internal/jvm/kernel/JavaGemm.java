package dev.hadron.internal.jvm.kernel;

import dev.hadron.internal.backend.Backends;
import dev.hadron.internal.backend.Gemm;
import dev.hadron.internal.backend.Matrix;
import dev.hadron.internal.jvm.simd.Simd;
import dev.hadron.internal.jvm.tile.FloatTile;
import java.util.Arrays;
import java.util.function.IntUnaryOperator;

/**
 * Copies blocks to Java arrays as float32, and multiplies those. It takes any strides and half
 * precision too.
 */
public final class JavaGemm implements Gemm {
  public static final Gemm INSTANCE = new JavaGemm();

  private static final int BLOCK_ROWS = 256;

  /**
   * A column of patches is multiplied by so many rows at once, which then stay in the second-level
   * cache.
   */
  private static final int BAND_ROWS = 64;

  private static final ThreadLocal<Blocks> BLOCKS = ThreadLocal.withInitial(Blocks::new);

  private JavaGemm() {}

  @Override
  public String backend() {
    return Backends.PORTABLE;
  }

  @Override
  public void multiply(Product product) {
    Blocks blocks = BLOCKS.get();
    for (int row = 0; row < product.rows(); row += BLOCK_ROWS) {
      for (int column = 0; column < product.columns(); column += Simd.WIDTH) {
        blocks.multiply(
            new Product(
                product.a().from(row, 0),
                product.b().from(0, column),
                product.c().from(row, column),
                Math.min(BLOCK_ROWS, product.rows() - row),
                Math.min(Simd.WIDTH, product.columns() - column),
                product.depth(),
                product.accumulates()));
      }
    }
  }

  /** One thread's copies of the parts that it is working on. */
  private static final class Blocks {
    /** Floats in a cache line. */
    private static final int LINE = 16;

    private final FloatTile a = new FloatTile(new float[BAND_ROWS * Simd.PITCH]);
    private final FloatTile b = new FloatTile(new float[Simd.DEPTH * Simd.WIDTH]);
    private final FloatTile c = new FloatTile(new float[BLOCK_ROWS * Simd.PITCH]);
    private final FloatTile strip = new FloatTile(new float[LINE * Simd.PITCH]);

    void multiply(Product block) {
      if (block.accumulates()) {
        load(block.c(), block.rows(), block.columns(), c);
      } else {
        for (int row = 0; row < block.rows(); row++) {
          Arrays.fill(c.values(), row * Simd.PITCH, row * Simd.PITCH + block.columns(), 0);
        }
      }
      for (long k = 0; k < block.depth(); k += Simd.DEPTH) {
        int terms = (int) Math.min(Simd.DEPTH, block.depth() - k);
        loadPanels(block.b().from(k, 0), terms, block.columns());
        for (int top = 0; top < block.rows(); top += BAND_ROWS) {
          int height = Math.min(BAND_ROWS, block.rows() - top);
          load(block.a().from(top, k), height, terms, a);
          multiplyBand(top, height, block.columns(), terms);
        }
      }

      for (int row = 0; row < block.rows(); row++) {
        c.writeRow(block.c(), row, row * Simd.PITCH, block.columns());
      }
    }

    /** Patches at the edges also compute stale rows and columns, which are never stored. */
    private void multiplyBand(int top, int height, int width, int terms) {
      Simd simd = Simd.BEST;
      for (int column = 0; column < width; column += simd.columns()) {
        for (int row = 0; row < height; row += simd.rows()) {
          simd.multiplyAdd(a.values(), row, b.values(), column, c.values(), top + row, terms);
        }
      }
    }

    private void load(Matrix source, int rows, int columns, FloatTile target) {
      if (hasColumns(source)) {
        transpose(source, rows, columns, target.values(), column -> column, Simd.PITCH);
      } else {
        loadRows(source, rows, columns, target);
      }
    }

    private void loadPanels(Matrix source, int rows, int columns) {
      int width = Simd.BEST.columns();
      if (hasColumns(source)) {
        transpose(
            source,
            rows,
            columns,
            b.values(),
            column -> column / width * width * Simd.DEPTH + column % width,
            width);
      } else if (columns <= width) {
        for (int row = 0; row < rows; row++) {
          b.readRow(source, row, row * width, columns);
        }
      } else {
        for (int row = 0; row < rows; row++) {
          strip.readRow(source, row, 0, columns);
          for (int column = 0; column < columns; column += width) {
            System.arraycopy(
                strip.values(), column, b.values(), column * Simd.DEPTH + row * width, width);
          }
        }
      }
    }

    private static boolean hasColumns(Matrix source) {
      return source.rowStride() == 1 && source.columnStride() != 1;
    }

    /** Takes where each column starts in the target, and how far apart its rows are there. */
    private void transpose(
        Matrix source, int rows, int columns, float[] target, IntUnaryOperator start, int pitch) {
      for (int left = 0; left < columns; left += LINE) {
        int count = Math.min(LINE, columns - left);
        loadRows(source.from(0, left).transposed(), count, rows, strip);
        for (int column = 0; column < count; column += 4) {
          transposeFour(
              strip.values(),
              column * Simd.PITCH,
              target,
              start.applyAsInt(left + column),
              pitch,
              rows);
        }
      }
    }

    private static void loadRows(Matrix source, int rows, int columns, FloatTile target) {
      for (int row = 0; row < rows; row++) {
        target.readRow(source, row, row * Simd.PITCH, columns);
      }
    }

    private static void transposeFour(
        float[] from, int start, float[] to, int column, int pitch, int rows) {
      for (int row = 0; row < rows; row++) {
        to[row * pitch + column] = from[start + row];
        to[row * pitch + column + 1] = from[start + Simd.PITCH + row];
        to[row * pitch + column + 2] = from[start + 2 * Simd.PITCH + row];
        to[row * pitch + column + 3] = from[start + 3 * Simd.PITCH + row];
      }
    }
  }
}
