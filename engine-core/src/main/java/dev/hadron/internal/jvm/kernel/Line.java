package dev.hadron.internal.jvm.kernel;

import dev.hadron.DType;
import dev.hadron.internal.backend.Operand;
import dev.hadron.internal.jvm.tile.LongTile;
import dev.hadron.internal.jvm.tile.Tile;

/** The elements of an operand along one axis. */
record Line(Operand first, DType dtype, long stride, long length) {
  /** Returns a tile for pieces of this line. */
  Tile newTile(DType type) {
    return Tile.of(type, (int) Math.min(length, Tile.SIZE));
  }

  /** Loads as many elements from {@code start} as a tile holds, and returns how many. */
  int readPiece(long start, Tile tile) {
    int count = (int) Math.min(Tile.SIZE, length - start);
    read(start, 0, count, tile);
    return count;
  }

  void read(long start, int at, int count, Tile tile) {
    tile.read(first.segment(), dtype, first.offset() + start * stride, stride, at, count);
  }

  void write(long start, int at, int count, Tile tile) {
    tile.write(first.segment(), dtype, first.offset() + start * stride, stride, at, count);
  }

  void clear() {
    Tile zeros = newTile(dtype);
    for (long start = 0; start < length; start += Tile.SIZE) {
      write(start, 0, (int) Math.min(Tile.SIZE, length - start), zeros);
    }
  }

  /** Returns the position on this line that an element of {@code indices} names. */
  long position(Tile indices, int at) {
    long position = indices.getLong(at);
    boolean whole = indices instanceof LongTile || indices.getDouble(at) == (double) position;
    if (!whole || position < 0 || position >= length) {
      String shown = whole ? Long.toString(position) : Double.toString(indices.getDouble(at));
      throw new IndexOutOfBoundsException(
          (length == 0
                  ? "an empty axis has no index"
                  : "an index or label must be a whole number from 0 to " + (length - 1))
              + ", but one is "
              + shown);
    }
    return position;
  }
}
