package dev.hadron.dnnl.internal;

import dev.hadron.internal.ops.nn.Sliding;
import java.util.List;

/** A sliding window in oneDNN's terms. */
record Geometry(Sliding sliding) {
  long[] size() {
    return longs(sliding.window().size(), 0);
  }

  long[] strides() {
    return longs(sliding.window().stride(), 0);
  }

  /** oneDNN counts the gaps between taps, so no dilation is 0. */
  long[] gaps() {
    return longs(sliding.window().dilation(), -1);
  }

  long[] padding() {
    return longs(sliding.padding(), 0);
  }

  private static long[] longs(List<Integer> values, long plus) {
    return values.stream().mapToLong(value -> value + plus).toArray();
  }
}
