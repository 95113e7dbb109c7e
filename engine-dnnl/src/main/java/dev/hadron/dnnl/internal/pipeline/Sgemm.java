package dev.hadron.dnnl.internal.pipeline;

import static org.bytedeco.dnnl.global.dnnl.dnnl_sgemm;

import dev.hadron.internal.backend.Gemm;
import dev.hadron.internal.backend.Matrix;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.bytedeco.javacpp.FloatPointer;

/** oneDNN's plain matrix product. It needs no primitive, so changing shapes cost nothing. */
public final class Sgemm implements Gemm {
  /**
   * Lines this many floats apart fall into a few of the cache's sets, which halves oneDNN's speed.
   */
  private static final int CROWDED = 256;

  private static final int DEPTH = 240;
  private static final int WIDTH = 256;
  private static final int PITCH = WIDTH + 16;

  /** Dot products are cut only so that rounding errors stay small. */
  private static final int DOT_DEPTH = 4096;

  /** Copying an operand pays once each of its elements is used this often. */
  private static final int MIN_USES = 24;

  /** Only the threads of lanes come here, and those last. */
  private static final ThreadLocal<MemorySegment> COPIES =
      ThreadLocal.withInitial(() -> Arena.ofAuto().allocate(2L * DEPTH * PITCH * Float.BYTES, 64));

  private static final class Start extends FloatPointer {
    Start(MemorySegment memory) {
      address = memory.address();
    }
  }

  /** A matrix as oneDNN takes it. */
  private record Argument(byte transposes, Start start, long pitch) {
    static Argument of(Matrix matrix, long rows, long columns) {
      boolean hasRows =
          (columns == 1 || matrix.columnStride() == 1)
              && (rows == 1 || matrix.rowStride() >= columns);
      return hasRows ? of('N', matrix, rows, columns) : of('T', matrix.transposed(), columns, rows);
    }

    /** Of two vectors, oneDNN adds the terms one by one unless the second is a transposed row. */
    static Argument ofRight(Product product) {
      return product.rows() == 1 && product.columns() == 1 && product.b().rowStride() == 1
          ? of('T', product.b().transposed(), 1, product.depth())
          : of(product.b(), product.depth(), product.columns());
    }

    /** Slicing checks the bounds that native code would not. */
    private static Argument of(char transposes, Matrix lines, long count, long length) {
      long pitch = count == 1 ? length : lines.rowStride();
      long bytes = ((count - 1) * pitch + length) * Float.BYTES;
      return new Argument(
          (byte) transposes,
          new Start(lines.memory().asSlice(lines.offset() * Float.BYTES, bytes)),
          pitch);
    }
  }

  private final OpenMp openMp;

  /**
   * For longer sums, oneDNN's kernel points the stack pointer into a buffer on the heap. A signal,
   * such as a sampling profiler's, then overwrites the heap and ends the process. The limits are
   * 252 terms with AVX2 and 84 with AVX-512: STACK_K_CAPACITY in its jit_avx*_gemm_f32.cpp.
   */
  private final int maxDepth;

  public Sgemm(Library library, OpenMp openMp) {
    this.openMp = openMp;
    maxDepth = library.hasAvx512() ? 80 : 240;
  }

  @Override
  public String backend() {
    return "dnnl";
  }

  @Override
  public void multiply(Product product) {
    openMp.setThreads(1);
    boolean copiesA = isCrowded(product.a().transposed()) && product.columns() >= MIN_USES;
    boolean copiesB = isCrowded(product.b()) && product.rows() >= MIN_USES;
    if (copiesA || copiesB) {
      multiplyCopies(product, copiesA, copiesB);
    } else {
      call(product);
    }
  }

  /** Takes an operand whose rows are the terms. */
  private static boolean isCrowded(Matrix terms) {
    return terms.columnStride() == 1 && terms.rowStride() > 0 && terms.rowStride() % CROWDED == 0;
  }

  private void multiplyCopies(Product whole, boolean copiesA, boolean copiesB) {
    int height = copiesA ? WIDTH : whole.rows();
    int width = copiesB ? WIDTH : whole.columns();
    long share = evenShare(whole.depth(), DEPTH);
    for (long k = 0; k < whole.depth(); k += share) {
      int terms = (int) Math.min(share, whole.depth() - k);
      for (int column = 0; column < whole.columns(); column += width) {
        int columns = Math.min(width, whole.columns() - column);
        Matrix b = whole.b().from(k, column);
        b = copiesB ? copy(b, terms, columns, 0) : b;
        for (int row = 0; row < whole.rows(); row += height) {
          int rows = Math.min(height, whole.rows() - row);
          Matrix a = whole.a().from(row, k);
          a = copiesA ? copy(a.transposed(), terms, rows, 1).transposed() : a;
          call(
              new Product(
                  a,
                  b,
                  whole.c().from(row, column),
                  rows,
                  columns,
                  terms,
                  whole.accumulates() || k > 0));
        }
      }
    }
  }

  private static Matrix copy(Matrix source, int rows, int columns, int slot) {
    Matrix copy = Matrix.ofRows(COPIES.get(), (long) slot * DEPTH * PITCH, PITCH);
    source.copyTo(copy, rows, columns);
    return copy;
  }

  private void call(Product whole) {
    long terms = evenShare(whole.depth(), isDotProducts(whole) ? DOT_DEPTH : maxDepth);
    for (long k = 0; k < whole.depth(); k += terms) {
      callOnce(
          new Product(
              whole.a().from(0, k),
              whole.b().from(k, 0),
              whole.c(),
              whole.rows(),
              whole.columns(),
              Math.min(terms, whole.depth() - k),
              whole.accumulates() || k > 0));
    }
  }

  /**
   * Whether a vector meets a matrix whose lines run along the sum. oneDNN's jump_to_gemv gives that
   * to another kernel, which is safe at any depth, and slow on short sums.
   */
  private static boolean isDotProducts(Product product) {
    return product.rows() == 1
        ? Argument.ofRight(product).transposes == 'T'
        : product.columns() == 1
            && Argument.of(product.a(), product.rows(), product.depth()).transposes == 'N';
  }

  private static void callOnce(Product product) {
    var a = Argument.of(product.a(), product.rows(), product.depth());
    var b = Argument.ofRight(product);
    var c = Argument.of('N', product.c(), product.rows(), product.columns());
    Library.check(
        "multiplying matrices",
        dnnl_sgemm(
            a.transposes,
            b.transposes,
            product.rows(),
            product.columns(),
            product.depth(),
            1,
            a.start,
            a.pitch,
            b.start,
            b.pitch,
            product.accumulates() ? 1 : 0,
            c.start,
            c.pitch));
  }

  private static long evenShare(long total, int most) {
    return Math.ceilDiv(total, Math.ceilDiv(total, most));
  }
}
