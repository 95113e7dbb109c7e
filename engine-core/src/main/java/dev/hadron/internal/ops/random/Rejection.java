package dev.hadron.internal.ops.random;

import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.internal.ir.TensorType;
import dev.hadron.internal.ir.primitive.HostAlgorithm;
import dev.hadron.internal.jvm.tile.SpecialFunctions;
import dev.hadron.internal.ops.Ops;
import dev.hadron.internal.ops.array.Views;
import java.util.List;

/**
 * Takes (parameters, uniform draws), and samples by rejection. Each element has a stream of its
 * own, so the number of tries for one changes no other.
 */
enum Rejection implements HostAlgorithm {
  /** With scale 1. */
  GAMMA,
  POISSON;

  /**
   * Below this mean, counting events is quicker, and the rejection method's constants do not hold.
   */
  private static final double FEW_EVENTS = 10;

  NDArray draw(Shape shape, NDArray parameter) {
    NDArray seeds = Draws.unit(new TensorType(DType.FLOAT64, Shape.of(shape.size())));
    return Views.reshape(
        Ops.apply(this, Views.broadcast(parameter, shape).flatten(), seeds), shape);
  }

  @Override
  public List<TensorType> infer(List<TensorType> inputs) {
    return inputs.subList(0, 1);
  }

  @Override
  public void solve(Problem problem) {
    double parameter = problem.input(0)[0];
    var stream = new SeededStream(problem.input(1)[0]);
    problem.output(0)[0] =
        parameter == 0 || !Double.isFinite(parameter)
            ? parameter
            : this == GAMMA ? gamma(parameter, stream) : poisson(parameter, stream);
  }

  /** Marsaglia and Tsang, "A simple method for generating gamma variables" (2000). */
  private static double gamma(double concentration, SeededStream stream) {
    if (concentration < 1) {
      return gamma(concentration + 1, stream) * Math.pow(stream.unit(), 1 / concentration);
    }
    double d = concentration - 1.0 / 3;
    while (true) {
      double x = stream.normal();
      double root = 1 + x / (3 * Math.sqrt(d));
      double v = root * root * root;
      if (v > 0 && Math.log(stream.unit()) < x * x / 2 + d * (1 - v + Math.log(v))) {
        return d * v;
      }
    }
  }

  /** Hörmann, "The transformed rejection method for generating Poisson random variables" (1993). */
  private static double poisson(double mean, SeededStream stream) {
    if (mean < FEW_EVENTS) {
      int events = 0;
      for (double time = -Math.log(stream.unit()); time < mean; time -= Math.log(stream.unit())) {
        events++;
      }
      return events;
    }
    double b = 0.931 + 2.53 * Math.sqrt(mean);
    double a = -0.059 + 0.02483 * b;
    while (true) {
      double u = stream.unit() - 0.5;
      double v = stream.unit();
      double margin = 0.5 - Math.abs(u);
      double k = Math.floor((2 * a / margin + b) * u + mean + 0.43);
      if (margin >= 0.07 && v <= 0.9277 - 3.6224 / (b - 2)) {
        return k;
      }
      double hat = v * (1.1239 + 1.1328 / (b - 3.4)) / (a / (margin * margin) + b);
      if (k >= 0 && Math.log(hat) <= k * Math.log(mean) - mean - SpecialFunctions.logGamma(k + 1)) {
        return k;
      }
    }
  }
}
