package dev.hadron.internal.jvm.kernel;

import dev.hadron.internal.backend.Signature;
import dev.hadron.internal.ir.primitive.Gather;
import dev.hadron.internal.jvm.tile.Tile;

/** Picks elements of each line by checked indices. */
final class GatherKernel extends LineKernel {
  GatherKernel(Signature signature, Gather op) {
    super(signature, "gather", op.axis());
  }

  @Override
  void compute(Line[] lines) {
    Line data = lines[0];
    Line indices = lines[1];
    Tile positions = indices.newTile(indices.dtype());
    Tile picked = indices.newTile(data.dtype());
    for (long start = 0; start < indices.length(); start += Tile.SIZE) {
      int count = indices.readPiece(start, positions);
      for (int i = 0; i < count; i++) {
        data.read(data.position(positions, i), i, 1, picked);
      }
      lines[2].write(start, 0, count, picked);
    }
  }
}
