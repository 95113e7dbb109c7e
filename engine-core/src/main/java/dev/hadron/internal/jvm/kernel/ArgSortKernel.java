package dev.hadron.internal.jvm.kernel;

import dev.hadron.internal.backend.Signature;
import dev.hadron.internal.ir.primitive.ArgSort;
import dev.hadron.internal.jvm.tile.LongTile;
import dev.hadron.internal.jvm.tile.Tile;
import java.util.Arrays;

/** Sorts each line's keys, then sends each element to the next free place among its equals. */
final class ArgSortKernel extends LineKernel {
  ArgSortKernel(Signature signature, ArgSort op) {
    super(signature, "argsort", op.axis());
  }

  @Override
  void compute(Line[] lines) {
    Line input = lines[0];
    long[] keys = new long[(int) input.length()];
    Tile tile = input.newTile(input.dtype());
    for (int start = 0; start < keys.length; start += Tile.SIZE) {
      int count = input.readPiece(start, tile);
      for (int i = 0; i < count; i++) {
        keys[start + i] = sortKey(tile, i);
      }
    }
    long[] sorted = keys.clone();
    Arrays.sort(sorted);
    int[] placed = new int[keys.length];
    long[] positions = new long[keys.length];
    for (int i = 0; i < keys.length; i++) {
      int first = firstPlace(sorted, keys[i]);
      positions[first + placed[first]++] = i;
    }
    lines[1].write(0, 0, positions.length, new LongTile(positions));
  }

  private static int firstPlace(long[] sorted, long key) {
    int low = 0;
    int high = sorted.length - 1;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (sorted[middle] < key) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }
}
