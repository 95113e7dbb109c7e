package dev.hadron.suites.autograd;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.hadron.Autograd;
import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.NDArrays;
import dev.hadron.Shape;
import dev.hadron.gluon.loss.SoftmaxCrossEntropy;
import dev.hadron.internal.ir.Op;
import dev.hadron.internal.ir.primitive.Window;
import dev.hadron.internal.ops.Ops;
import dev.hadron.internal.ops.nn.BatchNormalization;
import dev.hadron.internal.ops.nn.Convolution;
import dev.hadron.internal.ops.nn.FullyConnected;
import dev.hadron.internal.ops.nn.Pooling;
import dev.hadron.internal.ops.nn.Sliding;
import dev.hadron.internal.ops.pointwise.Formula;
import dev.hadron.ops.Sampling;
import dev.hadron.suites.support.Functions;
import dev.hadron.suites.support.RandomArrays;
import dev.hadron.testing.Scoped;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Every gradient rule against central differences in float64, eager and hybridized, on strided
 * inputs.
 */
@Scoped
class FiniteDifferencesTest {
  private static final double STEP = 1e-6;

  record Case(String name, List<Shape> shapes, Function<List<NDArray>, NDArray> function) {
    @Override
    public String toString() {
      return name;
    }
  }

  private static Case unary(String name, UnaryOperator<NDArray> function) {
    return new Case(name, List.of(Shape.of(2, 3, 4)), x -> function.apply(x.getFirst()));
  }

  private static Case binary(String name, BinaryOperator<NDArray> function) {
    return new Case(
        name, List.of(Shape.of(2, 1, 4), Shape.of(3, 1)), x -> function.apply(x.get(0), x.get(1)));
  }

  private static Case layer(Op op, Shape... shapes) {
    return new Case(op.toString(), List.of(shapes), x -> Ops.applyAll(op, x).getFirst());
  }

  static Stream<Case> cases() {
    var sliding =
        new Sliding(new Window(List.of(3, 2), List.of(2, 1), List.of(1, 1)), List.of(1, 1));
    var dilated =
        new Sliding(new Window(List.of(2, 2), List.of(1, 2), List.of(2, 1)), List.of(0, 1));
    Shape image = Shape.of(2, 4, 4, 3);
    Shape vector = Shape.of(4);
    var normalization = new BatchNormalization(0.1);
    var convolution = new Convolution(dilated, 2);
    return Stream.of(
        unary("neg abs square", x -> x.neg().abs().square()),
        unary("sqrt log log1p", x -> x.abs().add(0.5).sqrt().log().abs().log1p()),
        unary("exp sin cos tanh", x -> x.exp().sin().cos().tanh()),
        unary("sigmoid relu", x -> x.sigmoid().add(x.relu())),
        unary("softrelu softsign", x -> Formula.SOFTRELU.of(x).add(Formula.SOFTSIGN.of(x))),
        unary("softmax", x -> x.softmax(1).add(x.logSoftmax(-1))),
        unary("sum mean", x -> x.sum(0, 2).mul(x.mean(0).sum(1))),
        unary("max min", x -> x.maxKeepingAxes(1).mul(x.min())),
        unary("cumsum sort", x -> x.cumsum(1).sort(2)),
        unary(
            "views",
            x -> x.permute(2, 0, 1).slice(0, 3, 0, -2).reshape(-1, 2).broadcastTo(2, 6, 2).get(1)),
        unary(
            "take with repeats",
            x ->
                x.takeAlongAxis(
                    NDArray.of(new int[] {3, 3, 0, 3, 3, 3, 1, 1, 2, 2, 0, -1}, 2, 3, 2), 2)),
        unary(
            "concat stack",
            x ->
                NDArrays.stack(
                    List.of(
                        NDArrays.concat(List.of(x, x.exp()), 1),
                        NDArrays.concat(List.of(x.sin(), x), 1)),
                    2)),
        unary(
            "cross-entropy",
            x ->
                SoftmaxCrossEntropy.of()
                    .axis(1)
                    .apply(x, NDArray.of(new int[] {0, 1, 2, 0, 2, 2, 1, 0}, 2, 4))),
        binary("add sub mul div", (a, b) -> a.add(b).mul(a.sub(b)).div(b.square().add(1))),
        binary("pow", (a, b) -> a.abs().add(0.5).pow(b)),
        binary(
            "maximum minimum where",
            (a, b) -> NDArrays.where(a.gt(0), a.maximum(b), a.minimum(b).mul(b))),
        binary("matmul", (a, b) -> b.matmul(a).matmul(a.get(0, 0))),
        layer(new FullyConnected(true), image, Shape.of(4, 48), vector),
        layer(new FullyConnected(false), image, Shape.of(4, 3)),
        layer(new Convolution(sliding, 1), image, Shape.of(4, 4, 3, 2), vector),
        layer(convolution, image, Shape.of(6, 2, 2, 2)),
        layer(
            new Convolution.DataGradient(convolution, image),
            Shape.of(2, 6, 2, 2),
            Shape.of(6, 2, 2, 2)),
        layer(new Pooling(Pooling.Kind.MAX, sliding), image),
        layer(new Pooling(Pooling.Kind.AVERAGE, sliding), image),
        layer(new Pooling(Pooling.Kind.AVERAGE_OF_DATA, sliding), image),
        layer(normalization, image, vector, vector),
        new Case(
            "normalization by given statistics",
            List.of(image, vector, vector),
            x ->
                Ops.apply(
                    new BatchNormalization.WithStatistics(normalization),
                    x.get(0),
                    x.get(1),
                    x.get(2),
                    x.get(1).sin(),
                    x.get(2).exp())));
  }

  @ParameterizedTest
  @MethodSource("cases")
  void gradientsMatch(Case each, RandomGenerator random) {
    List<NDArray> inputs =
        each.shapes.stream().map(shape -> RandomArrays.restrided(random, normal(shape))).toList();
    NDArray head = normal(each.function.apply(inputs).shape());
    inputs.forEach(NDArray::attachGrad);
    for (boolean hybridized : List.of(false, true)) {
      try (var block = Functions.block(hybridized, each.function)) {
        Autograd.backward(List.of(Autograd.record(() -> block.apply(inputs))), List.of(head));
      }
      for (int input = 0; input < inputs.size(); input++) {
        for (int direction = 0; direction < 3; direction++) {
          NDArray step = normal(inputs.get(input).shape()).mul(STEP);
          double rise =
              valueAt(each, inputs, input, step, head)
                  - valueAt(each, inputs, input, step.neg(), head);
          double slope = rise / (2 * STEP);
          assertEquals(
              slope,
              inputs.get(input).grad().mul(step).sum().item() / STEP,
              1e-6 * Math.max(1, Math.abs(slope)),
              "input " + input + (hybridized ? ", hybridized" : ""));
        }
        inputs.get(input).grad().fill(Double.NaN);
      }
    }
  }

  private static double valueAt(
      Case each, List<NDArray> inputs, int moved, NDArray step, NDArray head) {
    var shifted = new ArrayList<>(inputs);
    shifted.set(moved, inputs.get(moved).add(step));
    return each.function.apply(shifted).mul(head).sum().item();
  }

  private static NDArray normal(Shape shape) {
    return Sampling.normal(0, 1, shape, DType.FLOAT64);
  }
}
