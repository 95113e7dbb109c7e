package dev.hadron.ops;

import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.internal.dispatch.RandomKeys;
import dev.hadron.internal.ir.TensorType;
import dev.hadron.internal.ops.Routine;
import dev.hadron.internal.ops.random.Distribution;
import dev.hadron.internal.ops.random.Draws;
import java.util.List;

/**
 * Random arrays. Every random operator, dropout and the initializers included, draws from one
 * sequence in program order. So one seed gives the same numbers whatever the engine, the back end
 * or the number of threads, eager or hybridized. Samples have no gradient. For arrays of
 * parameters, call MXNet's {@code _sample_*} operators.
 */
public final class Sampling {
  private Sampling() {}

  /** Restarts the sequence. Without a seed, each run of a program has its own. */
  public static void seed(long seed) {
    RandomKeys.seed(seed);
  }

  /** Returns float32 numbers drawn evenly from {@code low} up to, but without, {@code high}. */
  public static NDArray uniform(double low, double high, Shape shape) {
    return uniform(low, high, shape, DType.FLOAT32);
  }

  /**
   * Returns numbers of a floating dtype, drawn evenly from {@code low} up to, but without, {@code
   * high}.
   */
  public static NDArray uniform(double low, double high, Shape shape, DType dtype) {
    return Distribution.UNIFORM.draw(new TensorType(dtype, shape), low, high);
  }

  /** Returns float32 numbers from the normal distribution with this mean and standard deviation. */
  public static NDArray normal(double mean, double deviation, Shape shape) {
    return normal(mean, deviation, shape, DType.FLOAT32);
  }

  /** Returns numbers of a floating dtype from a normal distribution. */
  public static NDArray normal(double mean, double deviation, Shape shape, DType dtype) {
    return Distribution.NORMAL.draw(new TensorType(dtype, shape), mean, deviation);
  }

  /** Returns float32 waiting times, whose mean is {@code 1 / rate}. */
  public static NDArray exponential(double rate, Shape shape) {
    return exponential(rate, shape, DType.FLOAT32);
  }

  /** Returns waiting times of a floating dtype. */
  public static NDArray exponential(double rate, Shape shape, DType dtype) {
    return Distribution.EXPONENTIAL.draw(new TensorType(dtype, shape), rate);
  }

  /**
   * Returns float32 numbers from the gamma distribution, whose mean is {@code concentration *
   * scale}.
   */
  public static NDArray gamma(double concentration, double scale, Shape shape) {
    return gamma(concentration, scale, shape, DType.FLOAT32);
  }

  /** Returns numbers of a floating dtype from a gamma distribution. */
  public static NDArray gamma(double concentration, double scale, Shape shape, DType dtype) {
    return Distribution.GAMMA.draw(new TensorType(dtype, shape), concentration, scale);
  }

  /**
   * Returns int64 numbers from {@code low} up to, but without, {@code high}. The range must be
   * below 2^63.
   */
  public static NDArray randint(long low, long high, Shape shape) {
    return Routine.apply(
        "randint",
        List.of(low, high, shape),
        List.of(),
        _ -> Draws.integers(low, high, new TensorType(DType.INT64, shape)));
  }

  /** Returns bool elements, each true with this probability. */
  public static NDArray bernoulli(double probability, Shape shape) {
    return Distribution.BERNOULLI.draw(new TensorType(DType.BOOL, shape), probability);
  }

  /**
   * Returns bool elements, each true with its own probability. One that is not from 0 to 1 fails
   * the result.
   */
  public static NDArray bernoulli(NDArray probabilities) {
    return Routine.apply(
        "bernoulli",
        List.of(),
        probabilities,
        p -> Distribution.BERNOULLI.draw(new TensorType(DType.BOOL, p.shape()), List.of(p)));
  }

  /** Returns int64 counts of events, with this mean. */
  public static NDArray poisson(double mean, Shape shape) {
    return Distribution.POISSON.draw(new TensorType(DType.INT64, shape), mean);
  }

  /**
   * Returns int64 counts of the failures before some number of successes, each of this probability.
   */
  public static NDArray negativeBinomial(double successes, double probability, Shape shape) {
    return Distribution.NEGATIVE_BINOMIAL.draw(
        new TensorType(DType.INT64, shape), successes, probability);
  }

  /**
   * Draws classes, with replacement. A row with a negative weight, or with none above zero, fails
   * the result.
   *
   * @param weights (..., classes), which need not sum to 1
   * @return int64 (..., count)
   */
  public static NDArray multinomial(NDArray weights, long count) {
    return Routine.apply("multinomial", List.of(count), weights, x -> Draws.categories(x, count));
  }

  /** Returns a copy with the first axis in a random order. Its gradient flows back. */
  public static NDArray shuffle(NDArray x) {
    return Routine.apply("shuffle", List.of(), x, Draws::shuffle);
  }
}
