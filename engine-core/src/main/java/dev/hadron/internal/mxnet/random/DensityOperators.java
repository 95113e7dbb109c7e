package dev.hadron.internal.mxnet.random;

import static dev.hadron.internal.ops.Refusals.require;
import static dev.hadron.internal.ops.Refusals.requireShape;

import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.internal.ir.Shapes;
import dev.hadron.internal.ir.expr.Expr;
import dev.hadron.internal.ir.expr.Fn;
import dev.hadron.internal.mxnet.schema.Family;
import dev.hadron.internal.mxnet.schema.Invocation;
import dev.hadron.internal.ops.array.Views;
import dev.hadron.internal.ops.pointwise.Elements;
import dev.hadron.internal.ops.pointwise.Formula;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Probability densities. The samples have the parameters' axes, and may have further ones after
 * them.
 */
public final class DensityOperators {
  private DensityOperators() {}

  public static void declare(Family family) {
    // MXNet does not look at whether a uniform sample is within its bounds.
    density(family, "uniform", List.of("low", "high"), (_, low, high) -> high.sub(low).log().neg());
    density(
        family,
        "normal",
        List.of("mu", "sigma"),
        (x, mean, deviation) -> {
          Expr z = x.sub(mean).div(deviation);
          return z.mul(z).mul(-0.5).sub(deviation.mul(Math.sqrt(2 * Math.PI)).log());
        });
    // Here beta is the rate, where in sampling it is the scale.
    density(
        family,
        "gamma",
        List.of("alpha", "beta"),
        (x, alpha, rate) ->
            alpha
                .mul(rate.log())
                .add(alpha.sub(1).mul(x.log()))
                .sub(rate.mul(x))
                .sub(logGamma(alpha)));
    density(family, "exponential", List.of("lam"), (x, rate, _) -> rate.log().sub(rate.mul(x)));
    density(
        family,
        "poisson",
        List.of("lam"),
        (x, mean, _) -> x.mul(mean.log()).sub(logGamma(x.add(1))).sub(mean));
    density(family, "negative_binomial", List.of("k", "p"), DensityOperators::negativeBinomial);
    density(
        family,
        "generalized_negative_binomial",
        List.of("mu", "alpha"),
        (x, mean, alpha) ->
            negativeBinomial(
                x, x.constant(1).div(alpha), x.constant(1).div(mean.mul(alpha).add(1))));
    define(family, "dirichlet", List.of("alpha"), DensityOperators::dirichlet);
  }

  private static void density(
      Family family, String name, List<String> parameters, Elements.Ternary logarithm) {
    define(
        family,
        name,
        parameters,
        call -> {
          Shape leading = call.input(1).shape();
          requireShape("each parameter", call.inputs().getLast(), leading);
          NDArray samples = bySetting(call.data(), leading, 0);
          return Views.reshape(
              Elements.map(
                  samples,
                  call.input(1).reshape(leading.size(), 1),
                  call.inputs().getLast().reshape(leading.size(), 1),
                  logarithm),
              call.shape());
        });
  }

  private static void define(
      Family family,
      String name,
      List<String> parameters,
      Function<Invocation, NDArray> logarithm) {
    family
        .define(
            "_random_pdf_" + name,
            Stream.concat(Stream.of("sample"), parameters.stream()).toArray(String[]::new))
        .alias("random_pdf_" + name)
        .flags("is_log")
        .as(
            call ->
                call.likeData(
                    call.flag("is_log") ? logarithm.apply(call) : logarithm.apply(call).exp()));
  }

  /**
   * Returns float64 (settings, samples), followed by any axes of one sample. Terms of a density
   * nearly cancel.
   */
  private static NDArray bySetting(NDArray samples, Shape settings, int eventRank) {
    int end = samples.shape().rank() - eventRank;
    require(
        end >= settings.rank() && Shapes.part(samples.shape(), 0, settings.rank()).equals(settings),
        "the sample's shape must start with %s",
        settings);
    return Views.merge(Views.merge(samples, settings.rank(), end), 0, settings.rank())
        .asType(DType.FLOAT64);
  }

  private static Expr logGamma(Expr x) {
    return x.apply(Fn.LOG_GAMMA);
  }

  private static Expr negativeBinomial(Expr x, Expr k, Expr p) {
    return logGamma(x.add(k))
        .sub(logGamma(x.add(1)))
        .sub(logGamma(k))
        .add(k.mul(p.log()))
        .add(x.mul(p.neg().log1p()));
  }

  private static NDArray dirichlet(Invocation call) {
    Shape given = call.input(1).shape();
    require(
        call.shape().get(-1) == given.get(-1),
        "the sample and alpha must have one size on their last axis");
    Shape settings = Shapes.part(given, 0, given.rank() - 1);
    NDArray alpha = call.input(1).reshape(settings.size(), 1, given.get(-1)).asType(DType.FLOAT64);
    NDArray terms =
        Elements.map(
            bySetting(call.data(), settings, 1),
            alpha,
            (x, a) -> a.sub(1).mul(x.log()).sub(logGamma(a)));
    return Views.reshape(
        terms.sum(2).add(Formula.LOG_GAMMA.of(alpha.sum(2))),
        Shapes.part(call.shape(), 0, call.shape().rank() - 1));
  }
}
