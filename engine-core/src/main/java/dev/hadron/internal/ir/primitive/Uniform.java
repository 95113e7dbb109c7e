package dev.hadron.internal.ir.primitive;

import dev.hadron.internal.ir.TensorType;
import java.util.List;

/**
 * Random float32 or float64 numbers from 0 up to 1, or int64 numbers from 0 up, from an int64
 * scalar key. Each is the top 24, 53 or 63 of the {@link #bits} of its row-major position, so
 * threads and devices cannot change it.
 */
public record Uniform(TensorType type) implements Primitive {
  /**
   * SplitMix64 at any point of its sequence. The constants are from Steele, Lea and Flood, "Fast
   * splittable pseudorandom number generators" (2014), with Stafford's 13th mixer.
   */
  public static long bits(long key, long position) {
    long z = key + (position + 1) * 0x9E3779B97F4A7C15L;
    z = (z ^ (z >>> 30)) * 0xBF58476D1CE4E5B9L;
    z = (z ^ (z >>> 27)) * 0x94D049BB133111EBL;
    return z ^ (z >>> 31);
  }

  @Override
  public String name() {
    return "uniform";
  }

  @Override
  public List<TensorType> infer(List<TensorType> inputs) {
    return List.of(type);
  }
}
