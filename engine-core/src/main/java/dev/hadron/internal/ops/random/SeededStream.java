package dev.hadron.internal.ops.random;

import dev.hadron.internal.ir.primitive.Uniform;

/** As many random numbers as an algorithm needs, all decided by one uniform draw. */
final class SeededStream {
  private final long key;
  private long position;

  SeededStream(double draw) {
    key = Uniform.bits(Double.doubleToLongBits(draw), 0);
  }

  /** Above 0 and below 1. */
  double unit() {
    return ((double) (Uniform.bits(key, position++) >>> 12) + 0.5) * 0x1p-52;
  }

  double normal() {
    return Math.sqrt(-2 * Math.log(unit())) * Math.cos(2 * Math.PI * unit());
  }
}
