package dev.hadron.internal.mxnet.random;

import static dev.hadron.internal.ops.Refusals.require;
import static dev.hadron.internal.ops.Refusals.requireShape;

import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.internal.ir.Shapes;
import dev.hadron.internal.ir.TensorType;
import dev.hadron.internal.mxnet.schema.Declaration;
import dev.hadron.internal.mxnet.schema.Family;
import dev.hadron.internal.mxnet.schema.Invocation;
import dev.hadron.internal.ops.Handles;
import dev.hadron.internal.ops.array.Views;
import dev.hadron.internal.ops.index.Positions;
import dev.hadron.internal.ops.random.Distribution;
import dev.hadron.internal.ops.random.Draws;
import dev.hadron.internal.ops.random.UniqueZipfian;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Each distribution in its three forms: with numbers, in another array's shape, and with arrays of
 * parameters.
 */
public final class RandomOperators {
  /** A parameter's name as an attribute, its default, and its name as an input. */
  private record Setting(String attribute, double fallback, String input) {
    Setting(String name, double fallback) {
      this(name, fallback, name);
    }
  }

  private RandomOperators() {}

  public static void declare(Family family) {
    allForms(
        family, "uniform", Distribution.UNIFORM, new Setting("low", 0), new Setting("high", 1));
    allForms(
        family,
        "normal",
        Distribution.NORMAL,
        new Setting("loc", 0, "mu"),
        new Setting("scale", 1, "sigma"));
    allForms(family, "gamma", Distribution.GAMMA, new Setting("alpha", 1), new Setting("beta", 1));
    allForms(family, "exponential", Distribution.EXPONENTIAL, new Setting("lam", 1));
    allForms(family, "poisson", Distribution.POISSON, new Setting("lam", 1));
    allForms(
        family,
        "negative_binomial",
        Distribution.NEGATIVE_BINOMIAL,
        new Setting("k", 1),
        new Setting("p", 1));
    allForms(
        family,
        "generalized_negative_binomial",
        Distribution.DISPERSED_POISSON,
        new Setting("mu", 1),
        new Setting("alpha", 1));
    family
        .define("_random_randint")
        .alias("random_randint")
        .longInteger("low")
        .longInteger("high")
        .sizes("shape")
        .dtype(DType.INT32)
        .optional()
        .device()
        .as(
            call ->
                Draws.integers(
                    call.longInteger("low"),
                    call.longInteger("high"),
                    new TensorType(call.dtype("dtype", DType.INT32), call.shape("shape"))));
    family
        .define("_sample_multinomial", "data")
        .alias("sample_multinomial")
        .sizes("shape")
        .flags("get_prob")
        .dtype(DType.INT32)
        .asAll(RandomOperators::multinomial);
    family
        .define("_sample_unique_zipfian")
        .longInteger("range_max")
        .sizes("shape")
        .required()
        .asAll(
            call -> {
              require(call.shape("shape").rank() == 2, "shape must be (rows, samples)");
              return new UniqueZipfian(call.longInteger("range_max"), call.shape("shape").get(1))
                  .draw(call.shape("shape").get(0));
            });
    family.define("_shuffle", "data").alias("shuffle").as(call -> Draws.shuffle(call.data()));
  }

  private static void allForms(
      Family family, String name, Distribution distribution, Setting... settings) {
    Function<Invocation, double[]> numbers =
        call ->
            Stream.of(settings).mapToDouble(setting -> call.number(setting.attribute)).toArray();
    Declaration plain = family.define("_random_" + name).alias("random_" + name);
    if (distribution == Distribution.UNIFORM || distribution == Distribution.NORMAL) {
      plain.alias(name);
    }
    Declaration like = family.define("_random_" + name + "_like", "data");
    for (Setting setting : settings) {
      plain.float32(setting.attribute, setting.fallback);
      like.float32(setting.attribute, setting.fallback);
    }
    plain
        .sizes("shape")
        .dtype(DType.FLOAT32)
        .optional()
        .device()
        .as(
            call ->
                distribution.draw(
                    new TensorType(call.dtype(), call.shape("shape")), numbers.apply(call)));
    like.as(call -> distribution.draw(Handles.type(call.data()), numbers.apply(call)));
    family
        .define("_sample_" + name, Stream.of(settings).map(Setting::input).toArray(String[]::new))
        .alias("sample_" + name)
        .sizes("shape")
        .dtype(DType.FLOAT32)
        .optional()
        .as(call -> sample(call, distribution));
  }

  /** The result has the parameters' axes, then those of {@code shape}. */
  private static NDArray sample(Invocation call, Distribution distribution) {
    require(call.dtype().isFloating(), "dtype must be a floating one");
    Shape shape = Shapes.join(call.shape(), call.shape("shape"));
    List<NDArray> parameters =
        call.inputs().stream()
            .map(
                parameter -> {
                  requireShape("each parameter", parameter, call.shape());
                  return parameter.reshape(call.shape().size(), 1);
                })
            .toList();
    return Views.reshape(
        distribution.draw(
            new TensorType(call.dtype(), Shape.of(call.shape().size(), call.shape("shape").size())),
            parameters),
        shape);
  }

  /**
   * With {@code get_prob}, it also gives the logarithm of each draw's probability, which has a
   * gradient.
   */
  private static List<NDArray> multinomial(Invocation call) {
    NDArray draws = Draws.categories(call.data(), call.shape("shape").size());
    int last = call.shape().rank() - 1;
    UnaryOperator<NDArray> shaped =
        result -> Views.replaceAxes(result, last, last + 1, call.shape("shape").toArray());
    NDArray classes =
        shaped.apply(Positions.asExactly(draws, call.shape().get(last), call.dtype()));
    return call.flag("get_prob")
        ? List.of(classes, shaped.apply(call.data().takeAlongAxis(draws, last).log()))
        : List.of(classes);
  }
}
