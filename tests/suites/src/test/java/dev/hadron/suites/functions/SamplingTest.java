package dev.hadron.suites.functions;

import static dev.hadron.suites.support.Checks.assertRefused;
import static dev.hadron.suites.support.Checks.assertValues;
import static dev.hadron.suites.support.Functions.call;
import static dev.hadron.testing.ArrayAssertions.assertClose;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.hadron.Autograd;
import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.Operators;
import dev.hadron.Shape;
import dev.hadron.TaskFailedException;
import dev.hadron.internal.jvm.tile.SpecialFunctions;
import dev.hadron.ops.Images;
import dev.hadron.ops.Sampling;
import dev.hadron.testing.OperatorCheck;
import dev.hadron.testing.Scoped;
import dev.hadron.testing.Tolerance;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.DoubleUnaryOperator;
import java.util.function.IntToDoubleFunction;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * The distributions, by Kolmogorov and Smirnov's test against their exact distribution functions.
 */
@Scoped
class SamplingTest {
  private static final int COUNT = 40_000;
  private static final Shape SHAPE = Shape.of(COUNT);

  /**
   * By the Dvoretzky-Kiefer-Wolfowitz bound, a right sampler exceeds this once in ten million
   * seeds.
   */
  private static final double LIMIT = Math.sqrt(Math.log(2e7) / (2 * COUNT));

  record Law(String name, Supplier<NDArray> sampler, DoubleUnaryOperator atMost) {
    @Override
    public String toString() {
      return name;
    }
  }

  private static Supplier<NDArray> named(String name, String... settings) {
    var attributes = new HashMap<>(Map.of("shape", "(" + COUNT + ",)"));
    for (int i = 0; i < settings.length; i += 2) {
      attributes.put(settings[i], settings[i + 1]);
    }
    return () -> call(name, attributes);
  }

  /** The second row of samples, whose parameters differ from the first's. */
  private static Supplier<NDArray> perRow(String name, double... parameters) {
    return () ->
        call(
                name,
                Map.of("shape", "" + COUNT),
                Arrays.stream(parameters)
                    .mapToObj(value -> NDArray.of(new double[] {1, value}))
                    .toArray(NDArray[]::new))
            .get(1);
  }

  /** Sums probabilities from the logarithm of the first and each one's ratio to the one before. */
  private static DoubleUnaryOperator counts(double logOfFirst, IntToDoubleFunction ratio) {
    return x -> {
      double sum = 0;
      double log = logOfFirst;
      for (int k = 0; k <= x; k++) {
        sum += Math.exp(log);
        log += Math.log(ratio.applyAsDouble(k + 1));
      }
      return sum;
    };
  }

  private static DoubleUnaryOperator poisson(double mean) {
    return counts(-mean, k -> mean / k);
  }

  private static DoubleUnaryOperator negativeBinomial(double successes, double p) {
    return counts(successes * Math.log(p), k -> (k + successes - 1) / k * (1 - p));
  }

  /** The power series of the incomplete gamma function. */
  private static DoubleUnaryOperator gamma(double concentration, double scale) {
    return x -> {
      double z = Math.max(0, x / scale);
      double sum = 0;
      double term =
          Math.exp(concentration * Math.log(z) - z - SpecialFunctions.logGamma(concentration + 1));
      for (int n = 1; n < 200; n++) {
        sum += term;
        term *= z / (concentration + n);
      }
      return sum;
    };
  }

  private static DoubleUnaryOperator normal(double mean, double deviation) {
    return x ->
        (1
                + Math.signum(x - mean)
                    * gamma(0.5, 2).applyAsDouble(Math.pow((x - mean) / deviation, 2)))
            / 2;
  }

  private static DoubleUnaryOperator uniform(double low, double high) {
    return x -> Math.clamp((x - low) / (high - low), 0, 1);
  }

  static Stream<Law> laws() {
    return Stream.of(
        new Law("uniform", () -> Sampling.uniform(-1, 3, SHAPE), uniform(-1, 3)),
        new Law("normal", () -> Sampling.normal(2, 3, SHAPE, DType.FLOAT64), normal(2, 3)),
        new Law("randint", () -> Sampling.randint(-2, 5, SHAPE), x -> (Math.floor(x) + 3) / 7),
        new Law("wide randint", () -> Sampling.randint(0, 3L << 60, SHAPE), uniform(0, 0x3p60)),
        new Law(
            "bernoulli", () -> Sampling.bernoulli(0.3, SHAPE), x -> x < 0 ? 0 : x < 1 ? 0.7 : 1),
        new Law(
            "bernoulli of an array",
            () -> Sampling.bernoulli(NDArray.ones(COUNT).mul(0.9)),
            x -> x < 0 ? 0 : x < 1 ? 0.1 : 1),
        new Law("exponential", () -> Sampling.exponential(4, SHAPE), gamma(1, 0.25)),
        new Law("gamma below 1", () -> Sampling.gamma(0.3, 2, SHAPE), gamma(0.3, 2)),
        new Law("gamma", () -> Sampling.gamma(7.5, 0.5, SHAPE), gamma(7.5, 0.5)),
        new Law("few events", () -> Sampling.poisson(2.5, SHAPE), poisson(2.5)),
        new Law("just enough events for rejection", () -> Sampling.poisson(10, SHAPE), poisson(10)),
        new Law("many events", () -> Sampling.poisson(900, SHAPE), poisson(900)),
        new Law(
            "negative binomial",
            () -> Sampling.negativeBinomial(2.5, 0.3, SHAPE),
            negativeBinomial(2.5, 0.3)),
        new Law(
            "multinomial",
            () -> Sampling.multinomial(NDArray.of(new int[] {1, 0, 3, 0}), COUNT),
            x -> x < 0 ? 0 : x < 2 ? 0.25 : 1),
        new Law(
            "a shuffle's first half",
            () -> Sampling.shuffle(NDArray.arange(2 * COUNT)).slice(0, 0, COUNT),
            uniform(0, 2 * COUNT)),
        new Law("_random_uniform", named("uniform", "low", "2", "high", "3"), uniform(2, 3)),
        new Law(
            "_random_normal", named("_random_normal", "loc", "-1", "scale", "2"), normal(-1, 2)),
        new Law("_random_gamma", named("random_gamma", "alpha", "2", "beta", "3"), gamma(2, 3)),
        new Law("_random_exponential", named("_random_exponential", "lam", "2"), gamma(1, 0.5)),
        new Law("_random_poisson", named("_random_poisson"), poisson(1)),
        new Law(
            "_random_negative_binomial",
            named("_random_negative_binomial", "k", "3", "p", "0.4"),
            negativeBinomial(3, 0.4)),
        new Law(
            "generalized",
            named("_random_generalized_negative_binomial", "mu", "6", "alpha", "0.5"),
            negativeBinomial(2, 0.25)),
        new Law(
            "_random_randint",
            named("_random_randint", "low", "0", "high", "3"),
            x -> (Math.floor(x) + 1) / 3),
        new Law(
            "_random_normal_like",
            () -> call("_random_normal_like", Map.of(), NDArray.ones(COUNT)),
            normal(0, 1)),
        new Law("_sample_uniform", perRow("_sample_uniform", 5, 9), uniform(5, 9)),
        new Law("_sample_normal", perRow("_sample_normal", 5, 2), normal(5, 2)),
        new Law("_sample_gamma", perRow("_sample_gamma", 3, 2), gamma(3, 2)),
        new Law("_sample_exponential", perRow("_sample_exponential", 5), gamma(1, 0.2)),
        new Law("_sample_poisson", perRow("_sample_poisson", 30), poisson(30)),
        new Law(
            "_sample_negative_binomial",
            perRow("_sample_negative_binomial", 4, 0.5),
            negativeBinomial(4, 0.5)),
        new Law(
            "generalized without dispersion",
            perRow("_sample_generalized_negative_binomial", 4, 0),
            poisson(4)),
        new Law(
            "zipfian",
            named("_sample_unique_zipfian", "range_max", "50", "shape", "(" + COUNT + ", 1)"),
            x -> Math.log(Math.floor(x) + 2) / Math.log(51)),
        new Law(
            "rrelu",
            () ->
                Autograd.record(
                    () ->
                        call("LeakyReLU", Map.of("act_type", "rrelu"), NDArray.ones(COUNT).neg())),
            uniform(-0.334, -0.125)));
  }

  @ParameterizedTest
  @MethodSource("laws")
  void followsItsLaw(Law law) {
    double[] sorted = law.sampler.get().toDoubleArray();
    Arrays.sort(sorted);
    assertEquals(COUNT, sorted.length);
    for (int i = 0; i < COUNT; i++) {
      if (i == 0 || sorted[i] > sorted[i - 1]) {
        assertEquals(
            law.atMost.applyAsDouble(Math.nextDown(sorted[i])),
            (double) i / COUNT,
            LIMIT,
            "the share below " + sorted[i]);
      }
    }
    assertEquals(1, law.atMost.applyAsDouble(sorted[COUNT - 1]), LIMIT);
  }

  /** The naive engine and the two back ends cut the work among other threads. */
  @ParameterizedTest
  @MethodSource("laws")
  @Tag("slow")
  void oneSeedGivesTheSameNumbersEverywhere(Law law) {
    OperatorCheck.of(_ -> List.of(law.sampler.get()), List.of())
        .within(Tolerance.EXACT)
        .assertAgreesEverywhere();
  }

  @Test
  void uniformNumbersStayBelowTheUpperBoundWhateverTheRounding() {
    assertTrue(Sampling.uniform(0, 1, SHAPE, DType.BFLOAT16).max().item() < 1);
    assertTrue(Sampling.uniform(1e6, 1e6 + 1, SHAPE).max().item() < 1e6 + 1);
    assertValues(Sampling.uniform(-3e38, 3e38, SHAPE).isFinite().all(), 1);
  }

  @Test
  void neighbouringElementsAndCallsAreUncorrelated() {
    NDArray first = Sampling.gamma(1, 1, SHAPE).sub(1);
    for (NDArray other : List.of(first.roll(1, 0), Sampling.gamma(1, 1, SHAPE).sub(1))) {
      assertEquals(0, first.mul(other).mean().item(), 6 / Math.sqrt(COUNT));
    }
  }

  @Test
  void badParametersAreRefusedAtOnceOrFailTheResult() {
    assertRefused(
        IllegalArgumentException.class,
        () -> Sampling.gamma(0, 1, SHAPE),
        "gamma: the concentration",
        "0.0");
    assertRefused(
        IllegalArgumentException.class,
        () -> Sampling.poisson(Double.NaN, SHAPE),
        "poisson: ",
        "NaN");
    assertRefused(
        IllegalArgumentException.class,
        () -> Sampling.randint(3, 3, SHAPE),
        "randint: ",
        "3 and 3");
    assertRefused(
        TaskFailedException.class,
        perRow("_sample_normal", 0, -2).get().add(1)::waitToRead,
        "_sample_normal",
        "deviation",
        "-2.0");
    assertRefused(
        TaskFailedException.class,
        Sampling.multinomial(NDArray.zeros(3), 1)::waitToRead,
        "sum of weights");
  }

  @Test
  void multinomialGivesLogProbabilitiesWithAGradient() {
    NDArray p = NDArray.of(new float[][] {{0, 1}, {0.5f, 0}});
    p.attachGrad();
    List<NDArray> drawn =
        Autograd.record(
            () -> Operators.invoke("_sample_multinomial", Map.of("get_prob", "True"), List.of(p)));
    assertClose(NDArray.of(new int[] {1, 0}), drawn.get(0));
    drawn.get(1).backward();
    assertValues(p.grad(), 0, 1, 2, 0);
  }

  @Test
  void shufflesAndUniqueDrawsRepeatNothing() {
    NDArray all = NDArray.arange(50);
    assertClose(all, call("_shuffle", Map.of(), all).sort(0));
    assertClose(
        all,
        call("_sample_unique_zipfian", Map.of("range_max", "50", "shape", "(2, 50)"))
            .get(1)
            .sort(0));
  }

  @Test
  void dropoutSharesItsChoiceAlongItsAxesAndBetweenRecurrentLayersChangesTheResult() {
    NDArray dropped =
        call(
            "Dropout",
            Map.of("mode", "always", "axes", "(1,)", "p", "0.25"),
            NDArray.ones(COUNT, 2));
    assertValues(dropped.var(1).max(), 0);
    assertEquals(0.25, dropped.eq(0).mean().item(), LIMIT);
    var settings = Map.of("mode", "rnn_tanh", "state_size", "4", "num_layers", "2", "p", "0.5");
    Supplier<NDArray> run =
        () ->
            call(
                "RNN",
                settings,
                NDArray.ones(9, 1, 4),
                NDArray.ones(80).mul(0.1),
                NDArray.zeros(2, 1, 4));
    assertClose(run.get(), run.get(), Tolerance.EXACT);
    assertValues(Autograd.record(run).ne(run.get()).any(), 1);
  }

  @Test
  void randomImageChangesStayWithinTheirSettings() {
    NDArray image = Sampling.uniform(0, 255, Shape.of(2, 2, 3));
    assertClose(
        Images.adjustHue(image, 0.25),
        call("_image_random_hue", Map.of("min_factor", "0.25", "max_factor", "0.25"), image));
    assertClose(image, call("_image_random_lighting", Map.of("alpha_std", "0"), image));
    NDArray factors =
        call(
                "_image_random_color_jitter",
                Map.of("brightness", "0.5", "contrast", "1e-7", "saturation", "0", "hue", "0"),
                image)
            .div(image);
    assertEquals(0, factors.std().item(), 1e-3);
    assertEquals(1, factors.mean().item(), 0.5);
    assertEquals(
        Set.of(image.toString(), image.flip(0).toString()),
        Stream.generate(() -> call("_image_random_flip_top_bottom", Map.of(), image).toString())
            .limit(60)
            .collect(Collectors.toSet()));
  }
}
