package dev.hadron.internal.jvm.kernel;

import dev.hadron.DType;
import dev.hadron.Shape;
import dev.hadron.internal.backend.Launch;
import dev.hadron.internal.backend.Operand;
import dev.hadron.internal.backend.Signature;
import dev.hadron.internal.ir.Layout;
import dev.hadron.internal.ir.Shapes;
import dev.hadron.internal.ir.expr.Expr;
import dev.hadron.internal.ir.expr.Fn;
import dev.hadron.internal.ir.primitive.Reduce;
import dev.hadron.internal.jvm.simd.Simd;
import dev.hadron.internal.jvm.tile.FloatTile;
import dev.hadron.internal.jvm.tile.Tile;
import dev.hadron.internal.jvm.tile.Walk;
import java.util.Arrays;
import java.util.List;

/**
 * Cuts each product into blocks, which the team shares. A block's terms are always summed in order.
 */
final class MatmulKernel extends PortableKernel {
  private static final int BLOCK_ROWS = 24 * Simd.ROWS;

  /** A product this small is not worth the buffers of the blocked loop. */
  private static final long MIN_BLOCKED_TERMS = 1 << 11;

  private static final ThreadLocal<Blocks> BLOCKS = ThreadLocal.withInitial(Blocks::new);

  private final List<Layout> layouts;
  private final List<Walk> batchStarts;
  private final long batches;
  private final long rows;
  private final long columns;
  private final long depth;
  private final boolean blocked;

  static MatmulKernel of(Signature request) {
    Layout left = request.inputs().getFirst();
    Shape result = request.outputs().getFirst().shape();
    double terms = (double) result.size() * Math.max(1, left.shape().get(-1));
    boolean blocked =
        Expr.arithmeticType(left.dtype()) == DType.FLOAT32 && terms >= MIN_BLOCKED_TERMS;
    // The blocked loop is never tiny, so that only a lane's threads get its buffers.
    return new MatmulKernel(request, blocked, blocked ? GRAIN + terms / 2 : terms * 20);
  }

  private MatmulKernel(Signature signature, boolean blocked, double work) {
    super(signature, "matmul", work);
    this.blocked = blocked;
    layouts = signature.operands().toList();
    Shape result = layouts.getLast().shape();
    List<Integer> batchAxes = Shapes.range(0, result.rank() - 2);
    batchStarts = layouts.stream().map(layout -> new Walk(layout.select(batchAxes))).toList();
    batches = Shapes.select(result, batchAxes).size();
    rows = result.get(-2);
    columns = result.get(-1);
    depth = layouts.getFirst().shape().get(-1);
  }

  @Override
  public void run(Launch launch) {
    long across = Math.ceilDiv(columns, Simd.WIDTH);
    int width = evenShare(columns, across, Simd.BEST.columns());
    long atLeast = Math.ceilDiv(launch.team().width(), Math.max(1, batches * across));
    int height = evenShare(rows, Math.max(atLeast, Math.ceilDiv(rows, BLOCK_ROWS)), Simd.ROWS);
    long blocksAcross = Math.ceilDiv(columns, width);
    long blocksDown = Math.ceilDiv(rows, height);
    split(
        launch,
        batches * blocksDown * blocksAcross,
        (from, to) -> {
          for (long item = from; item < to; item++) {
            long batch = item / blocksAcross / blocksDown;
            long row = item / blocksAcross % blocksDown * height;
            long column = item % blocksAcross * width;
            var block =
                new Block(
                    matrix(launch.input(0), 0, batch),
                    matrix(launch.input(1), 1, batch),
                    matrix(launch.output(0), 2, batch),
                    row,
                    column,
                    (int) Math.min(height, rows - row),
                    (int) Math.min(width, columns - column));
            if (blocked) {
              BLOCKS.get().multiply(block, depth);
            } else {
              multiplyByRows(block);
            }
          }
        });
  }

  private static int evenShare(long total, long shares, int multiple) {
    return (int) Math.max(1, Math.ceilDiv(total, Math.max(1, shares) * multiple)) * multiple;
  }

  private Matrix matrix(Operand operand, int position, long batch) {
    Layout layout = layouts.get(position);
    int rank = layout.shape().rank();
    return new Matrix(
        operand.plus(batchStarts.get(position).offsetOf(batch)),
        layout.dtype(),
        layout.stride(rank - 2),
        layout.stride(rank - 1));
  }

  /** For any dtype: each row of the result is a sum of scaled rows of b. */
  private void multiplyByRows(Block block) {
    DType dtype = block.c.dtype();
    int width = block.width;
    Tile scale = Tile.of(dtype, width);
    Tile terms = Tile.of(dtype, width);
    for (long row = block.row; row < block.row + block.height; row++) {
      Tile sums = Tile.of(dtype, width);
      for (long k = 0; k < depth; k++) {
        block.a.broadcast(row, k, width, scale);
        block.b.readRow(k, block.column, 0, width, terms);
        terms.compute(Fn.MULTIPLY, terms, scale, scale, width);
        sums.combine(Reduce.Kind.SUM, terms, width);
      }
      block.c.writeRow(row, block.column, 0, width, sums);
    }
  }

  /** A rectangle of c = a b. */
  private record Block(
      Matrix a, Matrix b, Matrix c, long row, long column, int height, int width) {}

  /** One thread's copies of the parts of a, b and c that it is working on, as float32. */
  private static final class Blocks {
    private final FloatTile a = new FloatTile(new float[BLOCK_ROWS * Simd.PITCH]);
    private final FloatTile b = new FloatTile(new float[Simd.DEPTH * Simd.PITCH]);
    private final FloatTile c = new FloatTile(new float[BLOCK_ROWS * Simd.PITCH]);

    void multiply(Block block, long depth) {
      Simd simd = Simd.BEST;
      Arrays.fill(c.values(), 0, block.height * Simd.PITCH, 0);
      for (long k = 0; k < depth; k += Simd.DEPTH) {
        int terms = (int) Math.min(Simd.DEPTH, depth - k);
        for (int i = 0; i < block.height; i++) {
          block.a.readRow(block.row + i, k, i * Simd.PITCH, terms, a);
        }
        for (int i = 0; i < terms; i++) {
          block.b.readRow(k + i, block.column, i * Simd.PITCH, block.width, b);
        }
        // Patches at the edges also compute stale rows and columns, which are never stored.
        for (int column = 0; column < block.width; column += simd.columns()) {
          for (int row = 0; row < block.height; row += Simd.ROWS) {
            simd.multiplyAdd(a.values(), b.values(), c.values(), row, column, terms);
          }
        }
      }
      for (int i = 0; i < block.height; i++) {
        block.c.writeRow(block.row + i, block.column, i * Simd.PITCH, block.width, c);
      }
    }
  }
}
