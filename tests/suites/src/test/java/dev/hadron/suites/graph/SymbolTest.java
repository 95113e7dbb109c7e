package dev.hadron.suites.graph;

import static dev.hadron.suites.support.Checks.assertRefused;
import static dev.hadron.suites.support.Checks.assertShape;
import static dev.hadron.suites.support.Checks.assertValues;
import static dev.hadron.testing.ArrayAssertions.assertClose;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.hadron.Autograd;
import dev.hadron.DType;
import dev.hadron.GradientMode;
import dev.hadron.Index;
import dev.hadron.NDArray;
import dev.hadron.NDArrays;
import dev.hadron.Shape;
import dev.hadron.graph.InferredTypes;
import dev.hadron.graph.Symbol;
import dev.hadron.ops.Nn;
import dev.hadron.ops.Sampling;
import dev.hadron.ops.SlidingWindow;
import dev.hadron.suites.support.Functions;
import dev.hadron.testing.Scoped;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

@Scoped
class SymbolTest {
  @TempDir Path folder;

  private static NDArray layer(String operator, String name, NDArray data, String... attributes) {
    var all = new HashMap<>(Map.of("name", name));
    Stream.of(attributes)
        .map(each -> each.split("=", 2))
        .forEach(pair -> all.put(pair[0], pair[1]));
    return Functions.call(operator, all, data);
  }

  static Symbol classifier() {
    NDArray hidden =
        layer(
            "BatchNorm",
            "bn",
            layer("FullyConnected", "fc1", Symbol.variable("data"), "num_hidden=5"));
    return Symbol.of(
        layer(
            "SoftmaxOutput",
            "softmax",
            layer("FullyConnected", "fc2", Symbol.named("act", hidden.tanh()), "num_hidden=3")));
  }

  @Test
  void listsItsVariablesAndValuesAsMxnetDoes() {
    Symbol net = classifier();
    assertEquals(
        List.of(
            "data",
            "fc1_weight",
            "fc1_bias",
            "bn_gamma",
            "bn_beta",
            "fc2_weight",
            "fc2_bias",
            "softmax_label"),
        net.arguments());
    assertEquals(List.of("bn_moving_mean", "bn_moving_var"), net.auxiliaryStates());
    assertEquals(List.of("data"), net.inputs());
    assertEquals(
        List.of("fc1_output", "act_output", "softmax_output", "softmax_output_3"),
        Symbol.group(net.select("fc1", "act_output"), net, net).outputs());
    assertEquals(
        List.of("data", "fc1_weight", "fc1_bias", "fc1_output"), net.select("fc1").internals());
    assertRefused(
        IllegalArgumentException.class, () -> net.select("fc1_outptu"), "Did you mean 'fc1'");
  }

  @Test
  void infersAllThatFollowsAndNoMore() {
    InferredTypes all =
        classifier().infer(Map.of("data", Shape.of(4, 2, 3)), Map.of("data", DType.FLOAT64));
    assertEquals(List.of(), all.unknown());
    assertEquals(
        List.of("(5, 6)", "(5)", "(4)", "(4, 5)"),
        Stream.of("fc1_weight", "bn_moving_var", "softmax_label", "act")
            .map(name -> all.shape(name).orElseThrow().toString())
            .toList());
    assertEquals(Optional.of(DType.FLOAT64), all.dtype("fc2_bias"));

    InferredTypes some =
        Symbol.group(classifier(), Symbol.of(Symbol.variable("other").sum(0)))
            .infer(Map.of("other", Shape.of(2, 7)));
    assertEquals(Optional.of(Shape.of(7)), some.shape("sum0_output"));
    assertEquals(Optional.of(Shape.of(3)), some.shape("fc2_bias"));
    assertTrue(some.unknown().containsAll(List.of("data", "fc1_weight", "softmax_output")));
  }

  @Test
  void everyContradictionIsInOneMessage() {
    assertRefused(
        IllegalArgumentException.class,
        () ->
            classifier()
                .infer(
                    Map.of(
                        "data",
                        Shape.of(4, 6),
                        "fc1_weight",
                        Shape.of(5, 7),
                        "fc2_bias",
                        Shape.of(9))),
        "'fc1_weight' has shape (5, 7), but FullyConnected 'fc1' needs (5, 6)",
        "'fc2_bias' has shape (9)");
    assertRefused(
        IllegalArgumentException.class,
        () -> classifier().infer(Map.of("date", Shape.of(1))),
        "'date'",
        "[data]");
  }

  @Test
  void theBatchOfAnUnrolledCellsFirstStateIsInferred() throws IOException {
    Symbol cell =
        Symbol.load(
            Files.writeString(
                folder.resolve("cell.json"),
                """
                {"nodes": [{"op": "_zeros", "name": "h", "attrs": {"shape": "(0, 4)"}, "inputs": []},
                  {"op": "null", "name": "w", "inputs": []}, {"op": "null", "name": "x", "inputs": []},
                  {"op": "FullyConnected", "name": "h2h", "attrs": {"num_hidden": "3", "no_bias": "True"}, "inputs": [[0, 0, 0], [1, 0, 0]]},
                  {"op": "Concat", "name": "both", "attrs": {"dim": "1"}, "inputs": [[3, 0, 0], [2, 0, 0]]}],
                 "heads": [[4, 0, 0]], "attrs": {"mxnet_version": ["int", 10500]}}\
                """));
    assertEquals(Optional.of(Shape.of(3, 4)), cell.infer(Map.of("x", Shape.of(7, 2))).shape("w"));
    assertValues(
        cell.apply(Map.of("x", NDArray.ones(1, 2), "w", NDArray.ones(3, 4))).getFirst(),
        0,
        0,
        0,
        1,
        1);
  }

  @ParameterizedTest
  @MethodSource("shapeFree")
  void typedMethodsComposeWithoutShapes(UnaryOperator<NDArray> function) {
    Symbol symbol = Symbol.of(function.apply(Symbol.variable("x")));
    for (Shape shape : List.of(Shape.of(2, 4), Shape.of(3, 6))) {
      NDArray x = Sampling.normal(0, 1, shape);
      try (var executor = symbol.bind(Map.of("x", x))) {
        assertClose(function.apply(x), executor.forward(false).getFirst());
      }
    }
  }

  static Stream<UnaryOperator<NDArray>> shapeFree() {
    return Stream.of(
        x -> x.add(1).mul(x).div(2.5).clip(-1, 1).softmax(-1).asType(DType.FLOAT64),
        x -> x.reshape(-1, 2).transpose().expandDims(0).squeeze(0).flip(1).get(-1).roll(1, 0),
        x -> NDArrays.stack(x.split(2, 1), 0).permute(1, 0, 2).mean(0).flatten().cumsum(0),
        x -> NDArrays.where(x.gt(0), x.onesLike(), -1).matmul(x.swapAxes(0, 1)).argsort(0),
        x -> x.take(x.argmax(1), 1).get(Index.all(), Index.of(x.argmin(0))).topK(1, 0),
        x -> x.get(Index.of(x.gt(0))).sum().add(NDArray.of(new float[] {1, 2})),
        x ->
            Nn.convolution(x.expandDims(1), NDArray.ones(2, 1, 3), null, SlidingWindow.of(3))
                .pad(2, 1, 0, 0),
        x -> new ExportCases.Scaled().apply(Nn.dropout(Nn.gelu(x), 0.5)));
  }

  @Test
  void declaredShapesAreKnownWhileComposing() {
    NDArray x = Symbol.variable("x", Shape.of(2, 3));
    assertShape(x.transpose().matmul(x), 3, 3);
    assertRefused(IllegalArgumentException.class, () -> x.matmul(x), "matmul");
    assertRefused(
        IllegalStateException.class,
        () -> Symbol.variable("y").relu().shape(),
        "result of relu",
        "Give every Symbol.variable");
    assertRefused(IllegalStateException.class, () -> x.addInPlace(1), "cannot be written");
    NDArray tracked = NDArray.ones(3);
    tracked.attachGrad();
    assertRefused(IllegalArgumentException.class, () -> x.add(tracked), "has a gradient");
    assertRefused(IllegalArgumentException.class, () -> Symbol.of(tracked), "Autograd.getSymbol");
  }

  @Test
  void aGraphIsComposedOntoAnotherAndSavedWithItsConstants() {
    NDArray features =
        classifier()
            .select("fc1")
            .apply(Map.of("data", Symbol.variable("pixels").div(255)))
            .getFirst();
    Symbol symbol = Symbol.of(features.mul(NDArray.of(new float[] {1, 2, 3, 4, 5})).reshape(-1));
    Path file = folder.resolve("net.json");
    assertRefused(
        IllegalArgumentException.class, () -> symbol.save(file), "'pixels'", "pass an example");
    symbol.save(file, Map.of("pixels", Shape.of(2, 4)));
    Map<String, NDArray> arrays = symbol.allocate(Map.of("pixels", Shape.of(3, 4)));
    arrays.values().forEach(array -> array.assign(Sampling.normal(0, 1, array.shape())));
    Models.assertAllNear(symbol.apply(arrays), Symbol.load(file).apply(arrays));
    assertTrue(Symbol.load(file).internals().contains("fc1_output"));
  }

  @Test
  void aRecordedComputationBecomesAGraph() {
    NDArray x = Sampling.normal(0, 1, Shape.of(2, 3));
    NDArray w = Sampling.normal(0, 1, Shape.of(3, 3));
    w.attachGrad();
    BinaryOperator<NDArray> function =
        (a, b) -> NDArrays.where(a.matmul(b).gt(0), a.mul(2).matmul(b), a.exp()).sum(1);
    NDArray y = Autograd.record(() -> function.apply(x, w));
    assertEquals(List.of("var0", "var1"), Autograd.getSymbol(y).arguments());
    Symbol symbol = Autograd.getSymbol(y, Map.of("x", x, "w", w));
    y.backward();
    assertRefused(
        IllegalStateException.class, () -> Autograd.getSymbol(y), "before the backward pass");
    symbol.save(folder.resolve("recorded.json"));
    Map<String, NDArray> others = Map.of("x", x.neg(), "w", w.add(1));
    for (Symbol each : List.of(symbol, Symbol.load(folder.resolve("recorded.json")))) {
      assertClose(function.apply(x.neg(), w.add(1)), each.apply(others).getFirst());
    }
  }

  @Test
  @Tag("slow")
  void aLongRecordingNeedsNoDeepStack() {
    NDArray x = NDArray.scalar(0);
    x.attachGrad();
    NDArray y =
        Autograd.record(
            () -> Stream.iterate(x, value -> value.add(1)).skip(20_000).findFirst().orElseThrow());
    assertValues(Autograd.getSymbol(y).apply(Map.of("var0", NDArray.scalar(1))).getFirst(), 20_001);
  }

  @Test
  void theSummaryCountsParametersAndFlops() {
    assertEquals(
        """
        Layer    Operator        Output shape  Parameters  FLOPs
        -------  --------------  ------------  ----------  -----
        data     input           (4, 6)                 0      0
        fc1      FullyConnected  (4, 5)                35    240
        bn       BatchNorm       (4, 5)                20      0
        act      tanh            (4, 5)                 0      0
        fc2      FullyConnected  (4, 3)                18    120
        softmax  SoftmaxOutput   (4, 3)                 0      0
        -------  --------------  ------------  ----------  -----
        Total                                          73    360
        """,
        classifier().summary(Map.of("data", Shape.of(4, 6))));
    // He et al. (2016) give 1.8e9 multiply-adds.
    assertTrue(
        Symbol.load(Models.symbol(Models.FOLDER.resolve("zoo_resnet18_v1")))
            .summary(Map.of("data", Shape.of(1, 3, 224, 224)))
            .strip()
            .endsWith("11,699,112  3,628,146,688"));
  }

  @Test
  void namesStayTextInDotAndJson() {
    String name = "a\"];\n\\&b";
    Symbol symbol =
        Symbol.of(Symbol.named(name, Functions.call("relu", Map.of(), Symbol.variable("x"))));
    assertEquals(
        """
        digraph model {
          node [shape=box];
          n0 [label="x", shape=oval];
          n1 [label="a\\"];?\\\\&amp;b\\nrelu"];
          n0 -> n1 [label="(2)"];
        }
        """,
        symbol.toDot(Map.of("x", Shape.of(2))));
    symbol.save(folder.resolve("odd.json"));
    assertEquals(List.of(name + "_output"), Symbol.load(folder.resolve("odd.json")).outputs());
  }

  @Test
  void aRecordedGraphKeepsDetachAndTellsAnArraysContentsApart() {
    NDArray x = NDArray.ones(1);
    x.attachGrad();
    NDArray scratch = NDArray.ones(1);
    NDArray y =
        Autograd.record(
            () -> {
              NDArray first = x.mul(x.detach()).add(scratch);
              scratch.fill(5);
              return first.add(scratch);
            });
    Symbol symbol = Autograd.getSymbol(y, Map.of("x", x));
    try (var executor =
        symbol.bind(
            Map.of("x", x, "var0", NDArray.ones(1), "var1", scratch),
            Map.of("x", GradientMode.WRITE))) {
      assertValues(executor.forward(true).getFirst(), 7);
      executor.backward();
      assertValues(executor.grad("x"), 1);
    }
  }

  @Test
  void anOpenSizeComesFromTheDataAndNeverFromAWeight() throws IOException {
    Symbol peephole =
        Symbol.load(
            Files.writeString(
                folder.resolve("cell.json"),
                """
                {"nodes": [{"op": "_zeros", "name": "c", "attrs": {"shape": "(0, 0)"}, "inputs": []},
                  {"op": "null", "name": "w", "attrs": {"__shape__": "(1, 2)"}, "inputs": []},
                  {"op": "null", "name": "x", "inputs": []}, {"op": "exp", "name": "scaled", "inputs": [[1, 0, 0]]},
                  {"op": "broadcast_mul", "name": "peep", "inputs": [[3, 0, 0], [0, 0, 0]]},
                  {"op": "elemwise_add", "name": "sum", "inputs": [[4, 0, 0], [2, 0, 0]]}],
                 "heads": [[5, 0, 0]], "attrs": {"mxnet_version": ["int", 10500]}}\
                """));
    assertEquals(
        Optional.of(Shape.of(7, 2)), peephole.infer(Map.of("x", Shape.of(7, 2))).shape("c"));
    assertRefused(
        IllegalArgumentException.class,
        () -> Symbol.of(Symbol.variable("x", Shape.of(1)).add(Symbol.variable("x", Shape.of(2)))),
        "two variables are named 'x'");
  }
}
