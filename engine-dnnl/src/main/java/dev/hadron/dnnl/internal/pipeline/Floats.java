package dev.hadron.dnnl.internal.pipeline;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/** Float32 memory, as a stage that is written in Java sees it. Every access is bounds-checked. */
public record Floats(MemorySegment memory) {
  private static final int INFINITY_BITS = Float.floatToRawIntBits(Float.POSITIVE_INFINITY);

  public float get(long index) {
    return memory.getAtIndex(ValueLayout.JAVA_FLOAT, index);
  }

  public void set(long index, float value) {
    memory.setAtIndex(ValueLayout.JAVA_FLOAT, index, value);
  }

  /** Returns one of the equal parts that it is made of. */
  public Floats part(long index, long length) {
    return range(index * length, (index + 1) * length);
  }

  public Floats range(long from, long to) {
    return new Floats(memory.asSlice(from * Float.BYTES, (to - from) * Float.BYTES));
  }

  public void copyFrom(Floats source) {
    memory.copyFrom(source.memory);
  }

  public void fill(float value) {
    for (int i = 0, length = length(); i < length; i++) {
      set(i, value);
    }
  }

  /** Lowers what exceeds the ceiling to it. NaN stays NaN. */
  public void cap(float ceiling) {
    for (int i = 0, length = length(); i < length; i++) {
      if (get(i) > ceiling) {
        set(i, ceiling);
      }
    }
  }

  public void setToSum(Floats a, Floats b) {
    for (int i = 0, length = length(); i < length; i++) {
      set(i, a.get(i) + b.get(i));
    }
  }

  /** Stores {@code a + b * c}. */
  public void setToSum(Floats a, Floats b, Floats c) {
    for (int i = 0, length = length(); i < length; i++) {
      set(i, a.get(i) + b.get(i) * c.get(i));
    }
  }

  public void setToProduct(Floats a, Floats b) {
    for (int i = 0, length = length(); i < length; i++) {
      set(i, a.get(i) * b.get(i));
    }
  }

  /** Stores the values where the mask is not 0, and 0 elsewhere. */
  public void setWhere(Floats mask, Floats values) {
    for (int i = 0, length = length(); i < length; i++) {
      set(i, mask.get(i) != 0 ? values.get(i) : 0);
    }
  }

  /** Without a branch, so that it is vectorized: only a NaN's magnitude exceeds infinity's. */
  public boolean hasNaN() {
    int signs = 0;
    for (int i = 0, length = length(); i < length; i++) {
      signs |= INFINITY_BITS - (memory.getAtIndex(ValueLayout.JAVA_INT, i) & Integer.MAX_VALUE);
    }
    return signs < 0;
  }

  private int length() {
    return Math.toIntExact(memory.byteSize() / Float.BYTES);
  }
}
