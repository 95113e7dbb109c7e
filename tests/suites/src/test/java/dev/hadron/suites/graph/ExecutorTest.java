package dev.hadron.suites.graph;

import static dev.hadron.suites.support.Checks.assertRefused;
import static dev.hadron.suites.support.Checks.assertShape;
import static dev.hadron.suites.support.Checks.assertValues;
import static dev.hadron.testing.ArrayAssertions.assertClose;

import dev.hadron.GradientMode;
import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.graph.ControlFlow;
import dev.hadron.graph.Symbol;
import dev.hadron.ops.Sampling;
import dev.hadron.suites.support.Functions;
import dev.hadron.testing.Scoped;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Scoped
class ExecutorTest {
  private static Symbol product() {
    return Symbol.of(Symbol.variable("x").mul(Symbol.variable("w")).add(Symbol.variable("b")));
  }

  private static Map<String, NDArray> arrays() {
    return Map.of(
        "x",
        NDArray.of(new float[] {1, 2, 3, 4}, 2, 2),
        "w",
        NDArray.of(new float[] {5, 6}),
        "b",
        NDArray.scalar(1));
  }

  @Test
  void eachArgumentHasItsOwnGradientRequest() {
    try (var executor =
        product().bind(arrays(), Map.of("w", GradientMode.ADD, "x", GradientMode.WRITE))) {
      assertValues(executor.forward(true).getFirst(), 6, 13, 16, 25);
      executor.backward();
      executor.backward(List.of(NDArray.ones(2, 2).mul(10)));
      assertValues(executor.grad("w"), 44, 66);
      assertValues(executor.grad("x"), 50, 60, 50, 60);
      assertRefused(IllegalArgumentException.class, () -> executor.grad("b"), "'b'");
      executor.forward(false);
      assertRefused(IllegalStateException.class, executor::backward, "forward(true)");
    }
  }

  @Test
  void anExecutorForOtherShapesSharesParametersAndGradientsAndOutlivesTheFirst() {
    Map<String, NDArray> arrays = arrays();
    var first = product().bind(arrays, Map.of("w", GradientMode.WRITE));
    try (var second = first.reshape(Map.of("x", Shape.of(1, 2)))) {
      first.array("w").subInPlace(4);
      assertValues(
          second.forward(Map.of("x", NDArray.of(new float[] {7, 8}, 1, 2)), true).getFirst(),
          8,
          17);
      second.backward();
      assertValues(first.grad("w"), 7, 8);
      assertValues(first.array("x"), 1, 2, 3, 4);
      first.close();
      arrays.get("b").fill(0);
      assertValues(second.forward(true).getFirst(), 7, 16);
      second.backward();
      assertValues(second.grad("w"), 7, 8);
      assertRefused(IllegalStateException.class, () -> first.forward(false), "closed");
      assertRefused(
          IllegalArgumentException.class,
          () -> second.forward(Map.of("x", NDArray.ones(2)), false),
          "'x' has shape (2)",
          "reshape");
    }
  }

  @Test
  void aClassifierTrainsThroughItsLossHeadAndPredictsWithoutLabels() {
    Symbol net = SymbolTest.classifier();
    Map<String, NDArray> arrays = net.allocate(Map.of("data", Shape.of(6, 4)));
    List<String> weights =
        net.arguments().stream().filter(name -> name.matches("(fc|bn).*")).toList();
    Stream.concat(weights.stream(), Stream.of("data"))
        .map(arrays::get)
        .forEach(array -> array.assign(Sampling.normal(0, 0.5, array.shape())));
    arrays.get("softmax_label").assign(NDArray.arange(6).mod(3));
    try (var executor =
        net.bind(
            arrays,
            weights.stream().collect(Collectors.toMap(name -> name, _ -> GradientMode.WRITE)))) {
      for (int step = 0; step < 150; step++) {
        executor.forward(true);
        executor.backward();
        weights.forEach(name -> executor.array(name).subInPlace(executor.grad(name).mul(0.05)));
      }
      try (var larger = executor.reshape(Map.of("data", Shape.of(9, 4)))) {
        assertShape(larger.array("softmax_label"), 9);
      }
    }
    arrays.remove("softmax_label");
    try (var executor = net.bind(arrays, Map.of("data", GradientMode.WRITE))) {
      assertValues(executor.forward(false).getFirst().argmax(1), 0, 1, 2, 0, 1, 2);
      executor.forward(true);
      assertRefused(IllegalStateException.class, executor::backward, "softmax_label");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SoftmaxOutput",
        "LinearRegressionOutput",
        "LogisticRegressionOutput",
        "MAERegressionOutput",
        "SVMOutput"
      })
  void aLossHeadPredictsTheSameWithoutItsLabel(String head) {
    Symbol symbol =
        Symbol.of(
            Functions.call(head, Map.of(), Symbol.variable("x"), Symbol.variable("y").add(0)));
    NDArray x = Sampling.normal(0, 1, Shape.of(3, 2));
    try (var executor = symbol.bind(Map.of("x", x))) {
      assertClose(
          Functions.call(head, Map.of(), x, head.contains("Regression") ? x : NDArray.zeros(3)),
          executor.forward(false).getFirst());
    }
  }

  @Test
  void allThatIsWrongWithABindingIsInOneMessage() {
    Map<String, NDArray> arrays = SymbolTest.classifier().allocate(Map.of("data", Shape.of(2, 4)));
    arrays.remove("bn_beta");
    arrays.put("spare", NDArray.ones(1));
    arrays.put("fc2_weight", NDArray.ones(3, 6));
    assertRefused(
        IllegalArgumentException.class,
        () -> SymbolTest.classifier().bind(arrays, Map.of("bn_moving_var", GradientMode.WRITE)),
        "'bn_beta' is missing",
        "no argument 'spare'",
        "'fc2_weight' has shape (3, 6)",
        "'bn_moving_var' cannot have a gradient");
  }

  @Test
  void whatThePathDidNotReachHasAGradientOfZero() {
    NDArray a = Symbol.variable("a");
    NDArray b = Symbol.variable("b");
    try (var executor =
        Symbol.of(ControlFlow.cond(Symbol.variable("c"), () -> a.mul(2), () -> b.mul(3)))
            .bind(
                Map.of("a", NDArray.ones(1), "b", NDArray.ones(1), "c", NDArray.ones(1)),
                Map.of("a", GradientMode.WRITE))) {
      for (int condition : new int[] {1, 0}) {
        executor.forward(Map.of("c", NDArray.of(new int[] {condition})), true);
        executor.backward();
        assertValues(executor.grad("a"), 2 * condition);
      }
    }
  }

  @Test
  void boundArraysCanBeSwapped() {
    try (var executor =
        Symbol.of(Symbol.variable("a").sub(Symbol.variable("b")))
            .bind(Map.of("a", NDArray.ones(1), "b", NDArray.zeros(1)))) {
      assertValues(
          executor
              .forward(Map.of("a", executor.array("b"), "b", executor.array("a")), false)
              .getFirst(),
          -1);
    }
  }
}
