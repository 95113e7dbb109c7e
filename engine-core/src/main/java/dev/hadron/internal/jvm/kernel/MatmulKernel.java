package dev.hadron.internal.jvm.kernel;

import dev.hadron.DType;
import dev.hadron.Shape;
import dev.hadron.internal.backend.Backends;
import dev.hadron.internal.backend.Gemm;
import dev.hadron.internal.backend.Launch;
import dev.hadron.internal.backend.Matrix;
import dev.hadron.internal.backend.Operand;
import dev.hadron.internal.backend.Signature;
import dev.hadron.internal.ir.Layout;
import dev.hadron.internal.ir.Shapes;
import dev.hadron.internal.ir.expr.Expr;
import dev.hadron.internal.jvm.tile.Tile;
import dev.hadron.internal.jvm.tile.Walk;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Cuts each product into blocks, which the team shares. */
final class MatmulKernel extends PortableKernel {
  /** A product this small is quicker row by row, on the caller's thread. */
  private static final long MIN_BLOCKED_TERMS = 1 << 11;

  /** Some tens of microseconds. Less is not worth another thread. */
  private static final double TERMS_PER_BLOCK = 1 << 19;

  /** Reading an element from beyond the near caches takes as long as so many multiply-adds. */
  private static final int TERMS_PER_READ = 8;

  private static final int BAND_ROWS = 6;

  private final List<Layout> layouts;
  private final List<Walk> batchStarts;
  private final long batches;
  private final long depth;
  private final Blocking blocking;
  private final @Nullable Gemm gemm;

  static MatmulKernel of(Signature request, Supplier<Gemm> best) {
    Layout left = request.inputs().getFirst();
    double terms = (double) request.outputs().getFirst().shape().size() * left.shape().get(-1);
    if (Expr.arithmeticType(left.dtype()) != DType.FLOAT32 || terms < MIN_BLOCKED_TERMS) {
      return new MatmulKernel(
          request,
          null,
          Math.max(terms, (double) request.outputs().getFirst().shape().size()) * 20);
    }
    // It is never tiny, so that only a lane's threads get buffers or call native code.
    // With few rows or columns, the time goes on reading the other operand.
    double elements =
        request.inputs().stream().mapToDouble(input -> (double) input.shape().size()).sum();
    double work = GRAIN + Math.max(terms, TERMS_PER_READ * elements) / 2;
    if (left.dtype() != DType.FLOAT32) {
      return new MatmulKernel(request, JavaGemm.INSTANCE, work);
    }
    List<Layout> inputs =
        request.inputs().stream()
            .map(input -> hasLines(input) ? input : Layout.contiguous(input.type()))
            .toList();
    return new MatmulKernel(
        new Signature(request.op(), inputs, request.outputs()), best.get(), work);
  }

  /** Whether its rows or its columns are contiguous, and follow one another without overlap. */
  private static boolean hasLines(Layout operand) {
    int rank = operand.shape().rank();
    return hasLines(operand, rank - 2, rank - 1) || hasLines(operand, rank - 1, rank - 2);
  }

  private static boolean hasLines(Layout operand, int across, int along) {
    long length = operand.shape().get(along);
    return (length == 1 || operand.stride(along) == 1)
        && (operand.shape().get(across) == 1 || operand.stride(across) >= length);
  }

  private MatmulKernel(Signature signature, @Nullable Gemm gemm, double work) {
    super(signature, gemm == null ? Backends.PORTABLE : gemm.backend(), "matmul", work);
    this.gemm = gemm;
    layouts = signature.operands().toList();
    Shape result = layouts.getLast().shape();
    List<Integer> batchAxes = Shapes.range(0, result.rank() - 2);
    batchStarts = layouts.stream().map(layout -> new Walk(layout.select(batchAxes))).toList();
    batches = result.size() == 0 ? 0 : Shapes.select(result, batchAxes).size();
    depth = layouts.getFirst().shape().get(-1);
    long threads = (long) Math.min(Backends.laneWidth(), 2 * work / TERMS_PER_BLOCK);
    blocking =
        Blocking.of(
            Math.max(1, result.get(-2)),
            Math.max(1, result.get(-1)),
            Math.ceilDiv(threads, Math.max(1, batches)));
  }

  @Override
  public void run(Launch launch) {
    long blocks = blocking.count();
    split(
        launch,
        batches * blocks,
        (from, to) -> {
          for (long item = from; item < to; item++) {
            long batch = item / blocks;
            Gemm.Product block =
                blocking.of(
                    item % blocks,
                    matrix(launch.input(0), 0, batch),
                    matrix(launch.input(1), 1, batch),
                    matrix(launch.output(0), 2, batch),
                    depth);
            if (gemm != null) {
              gemm.multiply(block);
            } else if (DoubleProduct.suits(block)) {
              DoubleProduct.multiply(block);
            } else {
              multiplyByRows(block);
            }
          }
        });
  }

  private Matrix matrix(Operand operand, int position, long batch) {
    Layout layout = layouts.get(position);
    int rank = layout.shape().rank();
    return new Matrix(
        operand.segment(),
        layout.dtype(),
        operand.offset() + batchStarts.get(position).offsetOf(batch),
        layout.stride(rank - 2),
        layout.stride(rank - 1));
  }

  /**
   * For any dtype: each row of the result is a sum of scaled rows of b, which a band of rows
   * shares.
   */
  private static void multiplyByRows(Gemm.Product block) {
    Matrix a = block.a();
    int width = block.columns();
    Tile factors = Tile.of(a.dtype(), BAND_ROWS);
    Tile terms = Tile.of(a.dtype(), width);
    for (long top = 0; top < block.rows(); top += BAND_ROWS) {
      Tile[] sums = new Tile[(int) Math.min(BAND_ROWS, block.rows() - top)];
      Arrays.setAll(sums, _ -> Tile.of(a.dtype(), width));
      Matrix columns = a.from(top, 0).transposed();
      for (long k = 0; k < block.depth(); k++) {
        factors.readRow(columns, k, 0, sums.length);
        terms.readRow(block.b(), k, 0, width);
        for (int row = 0; row < sums.length; row++) {
          sums[row].addMultiple(terms, factors, row, width);
        }
      }
      for (int row = 0; row < sums.length; row++) {
        sums[row].writeRow(block.c(), top + row, 0, width);
      }
    }
  }
}
