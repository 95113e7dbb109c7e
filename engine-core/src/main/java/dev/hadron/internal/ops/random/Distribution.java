package dev.hadron.internal.ops.random;

import static dev.hadron.internal.ops.Refusals.require;

import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.internal.ir.TensorType;
import dev.hadron.internal.ir.expr.Expr;
import dev.hadron.internal.ir.expr.Scalar;
import dev.hadron.internal.ops.Routine;
import dev.hadron.internal.ops.array.Casts;
import dev.hadron.internal.ops.array.Views;
import dev.hadron.internal.ops.pointwise.Elements;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** The distributions of single numbers. */
@SuppressWarnings("ImmutableEnumChecker") // the list is made by List.of
public enum Distribution {
  UNIFORM("uniform", Parameter.finite("lower bound"), Parameter.finite("upper bound")),
  NORMAL("normal", Parameter.finite("mean"), Parameter.atLeastZero("deviation")),
  BERNOULLI("bernoulli", Parameter.probability("probability")),
  EXPONENTIAL("exponential", Parameter.positive("rate")),
  GAMMA("gamma", Parameter.positive("concentration"), Parameter.positive("scale")),
  POISSON("poisson", new Parameter("mean", 0, 1e18, "from 0 to 1e18")),

  /** The failures before some number of successes. */
  NEGATIVE_BINOMIAL(
      "negativeBinomial",
      Parameter.atLeastZero("number of successes"),
      Parameter.positiveProbability("probability")),

  /** The same, by its mean m and a dispersion a that makes the variance m + a m^2. */
  DISPERSED_POISSON(
      "generalizedNegativeBinomial",
      Parameter.atLeastZero("mean"),
      Parameter.atLeastZero("dispersion"));

  private final String label;
  private final List<Parameter> parameters;

  Distribution(String label, Parameter... parameters) {
    this.label = label;
    this.parameters = List.of(parameters);
  }

  /** Draws with parameters that are checked at once, and can change without a new plan. */
  public NDArray draw(TensorType type, double... values) {
    require(
        type.dtype().isFloating() || this == BERNOULLI || isCount(),
        "%s: the dtype must be a floating one, but it is %s",
        label,
        type.dtype());
    IntStream.range(0, values.length).forEach(i -> parameters.get(i).check(label, values[i]));
    require(
        this != UNIFORM || values[0] <= values[1],
        "uniform: needs finite bounds, the lower one first, but has %s",
        Arrays.toString(values));
    List<Scalar> scalars =
        Arrays.stream(values)
            .mapToObj(value -> Scalar.of(value, workingType(type.dtype())))
            .toList();
    return Routine.call(
            label,
            List.of(this, type),
            List.of(),
            scalars,
            null,
            given -> List.of(sample(type, given)))
        .getFirst();
  }

  /**
   * In a routine, draws with arrays of parameters that broadcast to the type's shape. A bad one
   * fails the result.
   */
  public NDArray draw(TensorType type, List<NDArray> values) {
    return sample(
        type,
        IntStream.range(0, values.size())
            .mapToObj(
                i ->
                    Casts.ifNeeded(
                        parameters.get(i).checked(values.get(i)), workingType(type.dtype())))
            .toList());
  }

  private boolean isCount() {
    return this == POISSON || this == NEGATIVE_BINOMIAL || this == DISPERSED_POISSON;
  }

  /**
   * Only the cheap transforms gain by float32. Its 24 bits would be too coarse for a rare Bernoulli
   * event.
   */
  private DType workingType(DType result) {
    return this == UNIFORM || this == NORMAL || this == EXPONENTIAL
        ? Expr.arithmeticType(result)
        : DType.FLOAT64;
  }

  private NDArray sample(TensorType result, List<NDArray> values) {
    TensorType type = result.with(workingType(result.dtype()));
    Shape shape = type.shape();
    NDArray a = values.getFirst();
    NDArray b = values.getLast();
    return Casts.ifNeeded(
        switch (this) {
          case UNIFORM -> uniform(Draws.unit(type), a, b, result.dtype());
          case NORMAL -> standardNormal(type).mul(b).add(a);
          case BERNOULLI -> Draws.unit(type).lt(a);
          case EXPONENTIAL -> Draws.unit(type).neg().log1p().neg().div(a);
          case GAMMA -> Rejection.GAMMA.draw(shape, a).mul(b);
          case POISSON -> Rejection.POISSON.draw(shape, a);
          case NEGATIVE_BINOMIAL ->
              Rejection.POISSON.draw(
                  shape, Rejection.GAMMA.draw(shape, a).mul(b.reciprocal().sub(1)));
          case DISPERSED_POISSON -> {
            NDArray dispersion = Elements.keep(b, b.gt(0), 1);
            NDArray factor =
                Elements.keep(
                    Rejection.GAMMA.draw(shape, dispersion.reciprocal()).mul(dispersion),
                    b.gt(0),
                    1);
            yield Rejection.POISSON.draw(shape, factor.mul(a));
          }
        },
        result.dtype());
  }

  /**
   * The span is halved so that it cannot overflow. What rounds up to the upper bound wraps round to
   * the lower.
   */
  private static NDArray uniform(NDArray unit, NDArray low, NDArray high, DType dtype) {
    return Elements.map(
        unit,
        low,
        high,
        (u, a, b) -> {
          Expr drawn = u.mul(b.mul(0.5).sub(a.mul(0.5))).add(a.mul(0.5)).mul(2);
          return drawn.cast(dtype).widen().eq(b.cast(dtype).widen()).select(a, drawn);
        });
  }

  /** The Box-Muller transform. */
  private static NDArray standardNormal(TensorType type) {
    NDArray pairs = Draws.unit(type.with(Shape.of(2, type.size())));
    NDArray radius = pairs.get(0).neg().log1p().mul(-2).sqrt();
    return Views.reshape(
        radius.mul(Elements.map(pairs.get(1), Distribution::cosineOfTurns)), type.shape());
  }

  /**
   * Takes up to one turn. In float32 it is Taylor's series of the sine, since the general cosine
   * would keep the whole formula out of a generated loop.
   */
  static Expr cosineOfTurns(Expr turns) {
    if (turns.type() != DType.FLOAT32) {
      return turns.mul(2 * Math.PI).cos();
    }
    Expr angle = turns.sub(0.5).abs().sub(0.25).mul(2 * Math.PI);
    Expr square = angle.mul(angle);
    Expr series = angle.constant(1);
    for (int power = 13; power > 1; power -= 2) {
      series = series.mul(square).mul(-1.0 / (power * (power - 1))).add(1);
    }
    return series.mul(angle);
  }
}
