package dev.hadron.internal.jvm.kernel;

import dev.hadron.DType;
import dev.hadron.internal.backend.Operand;
import dev.hadron.internal.jvm.tile.Tile;

/** One matrix of a batch. */
record Matrix(Operand first, DType dtype, long rowStride, long columnStride) {
  /** Loads {@code count} elements of a row, from a column, to position {@code at} of a tile. */
  void readRow(long row, long column, int at, int count, Tile tile) {
    tile.read(first.segment(), dtype, offset(row, column), columnStride, at, count);
  }

  void writeRow(long row, long column, int at, int count, Tile tile) {
    tile.write(first.segment(), dtype, offset(row, column), columnStride, at, count);
  }

  /** Fills a tile with one element. */
  void broadcast(long row, long column, int count, Tile tile) {
    tile.read(first.segment(), dtype, offset(row, column), 0, 0, count);
  }

  private long offset(long row, long column) {
    return first.offset() + row * rowStride + column * columnStride;
  }
}
