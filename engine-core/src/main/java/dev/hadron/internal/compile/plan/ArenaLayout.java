package dev.hadron.internal.compile.plan;

import java.util.Map;
import java.util.TreeMap;

/**
 * Hands out aligned ranges of an arena that grows as needed, reusing the tightest gap that fits.
 */
final class ArenaLayout {
  private static final int ALIGNMENT = 64;

  /** Each gap's length, by its start. */
  private final TreeMap<Long, Long> gaps = new TreeMap<>();

  private long size;

  long size() {
    return size;
  }

  long take(long bytes) {
    long length = align(bytes);
    if (length == 0) {
      return 0;
    }
    var tightest =
        gaps.entrySet().stream()
            .filter(gap -> gap.getValue() >= length)
            .min(Map.Entry.comparingByValue());
    if (tightest.isEmpty()) {
      var last = gaps.lastEntry();
      long start = last != null && last.getKey() + last.getValue() == size ? last.getKey() : size;
      gaps.remove(start);
      size = Math.addExact(start, length);
      return start;
    }
    long start = tightest.get().getKey();
    long rest = tightest.get().getValue() - length;
    gaps.remove(start);
    if (rest > 0) {
      gaps.put(start + length, rest);
    }
    return start;
  }

  void giveBack(long start, long bytes) {
    if (bytes == 0) {
      return;
    }
    long end = start + align(bytes);
    Long after = gaps.remove(end);
    var before = gaps.lowerEntry(start);
    long from =
        before != null && before.getKey() + before.getValue() == start ? before.getKey() : start;
    gaps.put(from, end + (after == null ? 0 : after) - from);
  }

  private static long align(long bytes) {
    return Math.ceilDiv(bytes, ALIGNMENT) * ALIGNMENT;
  }
}
