package dev.hadron.suites.autograd;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.hadron.Context;
import dev.hadron.DType;
import dev.hadron.Index;
import dev.hadron.NDArray;
import dev.hadron.NDArrays;
import dev.hadron.Scope;
import dev.hadron.Shape;
import dev.hadron.engine.event.Activity;
import dev.hadron.internal.base.CallSite;
import dev.hadron.internal.ir.Op;
import dev.hadron.internal.ir.primitive.Window;
import dev.hadron.internal.ops.Ops;
import dev.hadron.internal.ops.array.Split;
import dev.hadron.internal.ops.nn.BatchNormalization;
import dev.hadron.internal.ops.nn.Convolution;
import dev.hadron.internal.ops.nn.Deconvolution;
import dev.hadron.internal.ops.nn.FullyConnected;
import dev.hadron.internal.ops.nn.Pooling;
import dev.hadron.internal.ops.nn.Sliding;
import dev.hadron.internal.ops.pointwise.Elements;
import dev.hadron.internal.ops.pointwise.Formula;
import dev.hadron.ops.Detection;
import dev.hadron.ops.Linalg;
import dev.hadron.ops.Maths;
import dev.hadron.ops.Nn;
import dev.hadron.ops.Sampling;
import dev.hadron.suites.support.Functions;
import dev.hadron.suites.support.RandomArrays;
import dev.hadron.testing.OperatorCheck;
import dev.hadron.testing.Scoped;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.BinaryOperator;
import java.util.function.LongFunction;
import java.util.function.UnaryOperator;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Every gradient rule against central differences, to second order, at awkward sizes and on strided
 * views.
 */
@Scoped
class FiniteDifferencesTest {
  /** Empty, single, and around the widths of 256-bit and 512-bit vectors. */
  private static final long[] SIZES = {0, 1, 7, 8, 9, 17};

  /** A function, and its inputs' shapes for one of the sizes. */
  record Case(
      String name, LongFunction<List<Shape>> shapes, UnaryOperator<List<NDArray>> function) {
    @Override
    public String toString() {
      return name;
    }
  }

  private static Case unary(String name, UnaryOperator<NDArray> function) {
    return new Case(
        name, n -> List.of(Shape.of(2, 3, n)), x -> List.of(function.apply(x.getFirst())));
  }

  private static Case binary(String name, BinaryOperator<NDArray> function) {
    return new Case(
        name,
        n -> List.of(Shape.of(2, 1, n), Shape.of(3, 1)),
        x -> List.of(function.apply(x.get(0), x.get(1))));
  }

  private static Case layer(Op op, LongFunction<List<Shape>> shapes) {
    return new Case(op.toString(), shapes, x -> Ops.applyAll(op, x).subList(0, 1));
  }

  /** The function gets a well-conditioned symmetric matrix, and three columns. */
  private static Case matrix(String name, BiFunction<NDArray, NDArray, List<NDArray>> function) {
    return new Case(
        name,
        n -> List.of(Shape.of(2, n, n), Shape.of(2, n, 3)),
        x -> {
          long n = x.getFirst().shape().get(-1);
          return function.apply(
              x.get(0)
                  .add(x.get(0).swapAxes(1, 2))
                  .mul(0.1)
                  .add(Linalg.fromDiagonal(NDArray.arange(n).mul(0.7).add(2), 0)),
              x.get(1));
        });
  }

  static Stream<Case> primitives() {

    return Stream.of(
        unary("neg abs square", x -> x.neg().abs().square()),
        unary("sqrt log log1p cbrt", x -> Maths.cbrt(x.square().add(1.5).sqrt().log().log1p())),
        unary("exp expm1 sin cos tanh", x -> x.exp().sin().cos().tanh().expm1()),
        unary(
            "tan asin acos atan",
            x ->
                Maths.tan(x.tanh())
                    .add(Maths.asin(x.sin().mul(0.9)))
                    .mul(Maths.acos(Maths.atan(x).mul(0.5)))),
        unary(
            "hyperbolic",
            x ->
                Maths.sinh(x)
                    .add(Maths.acosh(Maths.cosh(x).add(0.5)))
                    .mul(Maths.asinh(x))
                    .add(Maths.atanh(x.sin().mul(0.9)))),
        unary("erf and its inverse", x -> Maths.erf(x).mul(Maths.inverseErf(x.cos().mul(0.9)))),
        unary(
            "gamma",
            x -> Maths.gamma(x.sin().add(1.5)).add(Maths.logGamma(x.cos().mul(0.3).sub(1.5)))),
        unary("log2 log10", x -> Maths.log2(x.square().add(1)).mul(Maths.log10(x.exp().add(1)))),
        unary("floor sign clip", x -> x.floor().add(x.sign()).mul(x.clip(-1, 1).square())),
        unary(
            "activations",
            x ->
                x.sigmoid()
                    .add(x.relu())
                    .add(Nn.softplus(x))
                    .add(Formula.SOFTSIGN.of(x))
                    .add(Nn.gelu(x))
                    .add(Nn.selu(x))),
        unary("softmax", x -> x.softmax(1).add(x.logSoftmax(-1))),
        unary("sum mean prod", x -> x.sum(0, 2).mul(x.mean(0).sum(1)).add(x.tanh().prod(2))),
        unary("max min", x -> x.maxKeepingAxes(1).mul(x.min(0))),
        unary("cumsum sort", x -> x.cumsum(2).sort(2).square()),
        unary(
            "views",
            x ->
                x.permute(2, 0, 1)
                    .slice(2, 2, 0, -1)
                    .flatten()
                    .broadcastTo(2, 4 * x.shape().get(2))
                    .square()),
        unary("take with repeats", x -> x.take(NDArray.of(new int[] {2, 2, 0, -1}), 1).square()),
        unary("take along an axis", x -> x.takeAlongAxis(x.gt(0).asType(DType.INT32), 1).square()),
        unary(
            "concat split pad",
            x ->
                NDArrays.concat(List.of(x, Split.evenly(x.exp(), 1, 3).get(1)), 1)
                    .pad(2, 1, 2, 0.5)
                    .square()),
        unary("masks", x -> x.replace(x.get(Index.of(x.gt(0))).exp(), Index.of(x.gt(0))).square()),
        unary(
            "cast and copy to a device",
            x -> x.asType(DType.FLOAT64).to(Context.cpu(1)).sin().to(Context.cpu()).square()),
        unary("require", x -> Elements.checked(x, x.isFinite(), "finite").square()),
        binary("add sub mul div", (a, b) -> a.add(b).mul(a.sub(b)).div(b.square().add(1))),
        binary(
            "pow hypot mod",
            (a, b) ->
                a.square()
                    .add(0.5)
                    .pow(b)
                    .add(Maths.hypot(a, b))
                    .add(a.mod(b.abs().add(0.5)).square())),
        binary(
            "maximum minimum where",
            (a, b) -> NDArrays.where(a.gt(0), a.maximum(b).square(), a.minimum(b).mul(b))),
        binary("matmul", (a, b) -> b.matmul(a).matmul(a.swapAxes(1, 2))),
        matrix("cholesky", (a, _) -> List.of(Linalg.cholesky(a))),
        matrix(
            "solve",
            (a, b) ->
                List.of(
                    Linalg.solve(Linalg.tril(a, 1), b),
                    Linalg.solveTriangular(a, b, Linalg.Triangle.UPPER))),
        matrix("det", (a, _) -> List.of(Linalg.det(a.mul(0.15)), Linalg.slogdet(a).log())),
        matrix("eigh", (a, _) -> List.of(Linalg.eigh(a).values(), Linalg.eigh(a).vectors())),
        matrix(
            "qr",
            (a, b) ->
                Stream.of(Linalg.qr(a.slice(2, 0, 4)), Linalg.qr(NDArrays.concat(List.of(a, b), 2)))
                    .flatMap(qr -> Stream.of(qr.q(), qr.r()))
                    .toList()),
        new Case(
            "regions",
            n -> List.of(Shape.of(2, n, 4, 5)),
            x -> {
              NDArray boxes =
                  NDArray.of(new float[][] {{1, 0.3f, 0.2f, 4.1f, 3.3f}, {0, -1, 1, 2, 9}});
              return List.of(
                  Detection.roiAlign(x.getFirst(), boxes, 3, 2, 1).square(),
                  Detection.roiPool(x.getFirst(), boxes, 2, 2, 1).square());
            }));
  }

  /**
   * The operators that a back end may take whole, with the size as the channels and as the batch.
   */
  static Stream<Case> fastPaths() {
    var sliding =
        new Sliding(new Window(List.of(3, 2), List.of(2, 1), List.of(1, 1)), List.of(1, 1));
    var grouped =
        new Convolution(
            new Sliding(new Window(List.of(2, 2), List.of(1, 2), List.of(2, 1)), List.of(0, 1)), 2);
    var normalization = new BatchNormalization(0.1);
    LongFunction<Shape> image = n -> Shape.of(2, n, 8, 7);
    return Stream.of(
        layer(
            new FullyConnected(true),
            n -> List.of(Shape.of(33, n, 9), Shape.of(35, 9 * n), Shape.of(35))),
        layer(new FullyConnected(false), n -> List.of(Shape.of(n, 5, 40), Shape.of(33, 40))),
        layer(
            new Convolution(sliding, 1),
            n -> List.of(image.apply(n), Shape.of(4, n, 3, 2), Shape.of(4))),
        layer(grouped, n -> List.of(Shape.of(n, 4, 8, 7), Shape.of(6, 2, 2, 2))),
        layer(
            new Deconvolution(new Convolution(sliding, 1), List.of(1, 0)),
            n -> List.of(image.apply(3), Shape.of(3, n, 3, 2), Shape.of(n))),
        layer(new Pooling(Pooling.Kind.MAX, sliding), n -> List.of(image.apply(n))),
        layer(new Pooling(Pooling.Kind.AVERAGE, sliding), n -> List.of(image.apply(n))),
        layer(new Pooling(Pooling.Kind.AVERAGE_OF_DATA, sliding), n -> List.of(image.apply(n))),
        layer(normalization, n -> List.of(image.apply(n), Shape.of(n), Shape.of(n))),
        new Case(
            "normalization by given statistics",
            n -> List.of(image.apply(n), Shape.of(n), Shape.of(n)),
            x ->
                List.of(
                    Ops.apply(
                        new BatchNormalization.WithStatistics(normalization),
                        x.get(0),
                        x.get(1),
                        x.get(2),
                        x.get(1).sin(),
                        x.get(2).exp()))));
  }

  @BeforeEach
  void skipCallSites() {
    CallSite.enable(false);
  }

  @ParameterizedTest
  @MethodSource({"primitives", "fastPaths"})
  void inFloat64(Case each, RandomGenerator random) {
    check(each, each.function, DType.FLOAT64, random);
  }

  /**
   * Fast paths take float32. The square makes the second pass go back through the forward one too.
   */
  @ParameterizedTest
  @MethodSource("fastPaths")
  void inFloat32(Case each, RandomGenerator random) {
    check(each, x -> List.of(each.function.apply(x).getFirst().square()), DType.FLOAT32, random);
  }

  @ParameterizedTest
  @MethodSource("fastPaths")
  void hybridized(Case each, RandomGenerator random) {
    try (var block =
        Functions.block(
            true, (List<NDArray> x) -> List.of(each.function.apply(x).getFirst().sin()))) {
      OperatorCheck.of(block::apply, inputs(each, 9, DType.FLOAT64, random))
          .assertGradients()
          .assertSecondGradients();
    }
  }

  @Test
  @Tag("dnnl")
  void thoseFastPathsReallyRunOnOneDnn(RandomGenerator random) {
    Set<String> kernels =
        fastPaths()
            .flatMap(
                each ->
                    Functions.activities(
                        Activity.Kind.OPERATOR,
                        () ->
                            OperatorCheck.of(each.function, inputs(each, 17, DType.FLOAT32, random))
                                .assertGradients())
                        .stream())
            .filter(
                activity ->
                    String.valueOf(activity.details().get("implementation")).startsWith("dnnl"))
            .map(activity -> activity.details().get("kernel"))
            .collect(Collectors.toSet());
    assertEquals(
        Set.of(
            "matmul",
            "Convolution",
            "ConvolutionDataGradient",
            "ConvolutionWeightGradient",
            "Pooling",
            "PoolingGradient",
            "BatchNorm",
            "BatchNormGradient"),
        kernels);
  }

  private static void check(
      Case each, UnaryOperator<List<NDArray>> function, DType dtype, RandomGenerator random) {
    for (long size : SIZES) {
      try (var _ = Scope.open()) {
        OperatorCheck.of(function, inputs(each, size, dtype, random))
            .assertGradients()
            .assertSecondGradients();
      } catch (AssertionError e) {
        throw new AssertionError("At size " + size + ": " + e.getMessage(), e);
      }
    }
  }

  private static List<NDArray> inputs(Case each, long size, DType dtype, RandomGenerator random) {
    return each.shapes.apply(size).stream()
        .map(shape -> RandomArrays.restrided(random, Sampling.normal(0, 1, shape, dtype)))
        .toList();
  }
}
