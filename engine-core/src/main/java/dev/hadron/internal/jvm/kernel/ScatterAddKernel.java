package dev.hadron.internal.jvm.kernel;

import dev.hadron.internal.backend.Signature;
import dev.hadron.internal.ir.primitive.Reduce;
import dev.hadron.internal.ir.primitive.ScatterAdd;
import dev.hadron.internal.jvm.tile.Tile;

/** Adds values into each line by checked indices, in order, so the sums repeat exactly. */
final class ScatterAddKernel extends LineKernel {
  ScatterAddKernel(Signature signature, ScatterAdd op) {
    super(signature, "scatter-add", op.axis());
  }

  @Override
  void compute(Line[] lines) {
    Line values = lines[0];
    Line indices = lines[1];
    Line result = lines[2];
    Tile zeros = result.newTile(result.dtype());
    for (long start = 0; start < result.length(); start += Tile.SIZE) {
      result.write(start, 0, (int) Math.min(Tile.SIZE, result.length() - start), zeros);
    }
    Tile positions = indices.newTile(indices.dtype());
    Tile sum = Tile.of(result.dtype(), 1);
    Tile term = Tile.of(result.dtype(), 1);
    for (long start = 0; start < indices.length(); start += Tile.SIZE) {
      int count = indices.readPiece(start, positions);
      for (int i = 0; i < count; i++) {
        long position = result.position(positions, i);
        result.read(position, 0, 1, sum);
        values.read(start + i, 0, 1, term);
        sum.combine(Reduce.Kind.SUM, term, 1);
        result.write(position, 0, 1, sum);
      }
    }
  }
}
