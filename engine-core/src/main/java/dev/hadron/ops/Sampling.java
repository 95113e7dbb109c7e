package dev.hadron.ops;

import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.internal.dispatch.RandomKeys;
import dev.hadron.internal.ir.TensorType;
import dev.hadron.internal.ops.array.Sample;

/**
 * Random arrays. Every random operator, dropout and the initializers included, draws from one
 * sequence in program order. So one seed gives the same numbers whatever the engine, the back end
 * or the number of threads, eager or hybridized.
 */
public final class Sampling {
  private Sampling() {}

  /** Restarts the sequence. Without a seed, each run of a program has its own. */
  public static void seed(long seed) {
    RandomKeys.seed(seed);
  }

  /** Returns float32 numbers drawn evenly between {@code low} and {@code high}. */
  public static NDArray uniform(double low, double high, Shape shape) {
    return uniform(low, high, shape, DType.FLOAT32);
  }

  /** Returns numbers of a floating dtype, drawn evenly between {@code low} and {@code high}. */
  public static NDArray uniform(double low, double high, Shape shape, DType dtype) {
    return new Sample(false, new TensorType(dtype, shape)).draw(low, high);
  }

  /** Returns float32 numbers from the normal distribution with this mean and standard deviation. */
  public static NDArray normal(double mean, double deviation, Shape shape) {
    return normal(mean, deviation, shape, DType.FLOAT32);
  }

  /** Returns numbers of a floating dtype from a normal distribution. */
  public static NDArray normal(double mean, double deviation, Shape shape, DType dtype) {
    return new Sample(true, new TensorType(dtype, shape)).draw(mean, deviation);
  }
}
