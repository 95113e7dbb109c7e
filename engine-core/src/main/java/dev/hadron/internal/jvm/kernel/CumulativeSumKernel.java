package dev.hadron.internal.jvm.kernel;

import dev.hadron.DType;
import dev.hadron.internal.backend.Signature;
import dev.hadron.internal.ir.primitive.CumulativeSum;
import dev.hadron.internal.jvm.tile.DoubleTile;
import dev.hadron.internal.jvm.tile.LongTile;
import dev.hadron.internal.jvm.tile.Tile;

/** Keeps a running total of each line, in float64 or int64. */
final class CumulativeSumKernel extends LineKernel {
  CumulativeSumKernel(Signature signature, CumulativeSum op) {
    super(signature, "cumsum", op.axis());
  }

  @Override
  void compute(Line[] lines) {
    Line input = lines[0];
    Tile tile = input.newTile(input.dtype());
    Tile totals = input.newTile(input.dtype().isFloating() ? DType.FLOAT64 : DType.INT64);
    double real = 0;
    long whole = 0;
    for (long start = 0; start < input.length(); start += Tile.SIZE) {
      int count = input.readPiece(start, tile);
      for (int i = 0; i < count; i++) {
        if (totals instanceof DoubleTile reals) {
          real += tile.getDouble(i);
          reals.values()[i] = real;
        } else {
          whole += tile.getLong(i);
          ((LongTile) totals).values()[i] = whole;
        }
      }
      tile.convert(totals, input.dtype(), count);
      lines[1].write(start, 0, count, tile);
    }
  }
}
