package dev.hadron.suites.freeze;

import static dev.hadron.suites.freeze.Layers.RELU;
import static dev.hadron.suites.freeze.Layers.batchNorm;
import static dev.hadron.suites.freeze.Layers.chain;
import static dev.hadron.suites.freeze.Layers.convolution;
import static dev.hadron.suites.freeze.Layers.dense;
import static dev.hadron.suites.freeze.Layers.normal;
import static dev.hadron.suites.support.Checks.assertNear;
import static dev.hadron.suites.support.Checks.assertRefused;
import static dev.hadron.suites.support.Checks.assertValues;
import static dev.hadron.suites.support.Functions.allocations;
import static dev.hadron.suites.support.Functions.call;
import static dev.hadron.suites.support.Functions.liveBytes;
import static dev.hadron.testing.ArrayAssertions.assertClose;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.hadron.Context;
import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.Scope;
import dev.hadron.TaskFailedException;
import dev.hadron.internal.freeze.Freezer;
import dev.hadron.internal.ir.TensorType;
import dev.hadron.internal.ir.graph.Call;
import dev.hadron.internal.ir.graph.Control;
import dev.hadron.internal.ir.graph.Graph;
import dev.hadron.internal.ir.graph.Node;
import dev.hadron.internal.ops.Handles;
import dev.hadron.internal.ops.Ops;
import dev.hadron.internal.ops.pointwise.Formula;
import dev.hadron.suites.support.Functions;
import dev.hadron.suites.support.Tracing;
import dev.hadron.testing.EverySetup;
import dev.hadron.testing.Scoped;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What freezing computes ahead, what it leaves alone, and how long the results live. */
@Scoped
class ConstantsTest {
  /** Stands for a loop. It has no definition, so expanding or evaluating it would throw. */
  private record Loop(int id) implements Control {
    @Override
    public List<TensorType> infer(List<TensorType> inputs) {
      return inputs;
    }
  }

  private final Freezer freezer = new Freezer();

  @AfterEach
  void closeFreezer() {
    freezer.close();
  }

  private static UnaryOperator<NDArray> network() {
    return chain(List.of(convolution(8, 32, 3), batchNorm(32), RELU, dense(32 * 36, 64)));
  }

  @EverySetup
  void whatDependsOnlyOnWeightsLeavesTheGraph() {
    NDArray a = normal(2, 5);
    NDArray b = normal(3, 5);
    UnaryOperator<NDArray> model =
        x -> x.mul(call("Concat", Map.of("dim", "0", "num_args", "2"), a.exp(), b).transpose());
    NDArray x = normal(5, 5);
    try (var frozen = FrozenModel.of(freezer, x, model)) {
      assertEquals(List.of("mul"), frozen.operators());
      assertEquals(25 * Float.BYTES, frozen.constantBytes());
      assertClose(model.apply(x), frozen.apply(x));
    }
  }

  @EverySetup
  void aRecurrentLayerPacksEachWeightOnceForAllSteps() {
    int parameterCount = 2 * (4 * 32 * (20 + 32) + 8 * 32);
    NDArray parameters = normal(parameterCount).mul(0.2);
    Map<String, String> lstm =
        Map.of("mode", "lstm", "state_size", "32", "num_layers", "1", "bidirectional", "True");
    UnaryOperator<NDArray> model =
        x -> call("RNN", lstm, x, parameters, NDArray.zeros(2, 3, 32), NDArray.zeros(2, 3, 32));
    NDArray x = normal(6, 3, 20);
    try (var frozen = FrozenModel.of(freezer, x, model)) {
      assertClose(model.apply(x), frozen.apply(x));
      assertTrue(frozen.constantBytes() < 2.5 * parameterCount * Float.BYTES);
    }
  }

  @Test
  void hugeBroadcastsAndFillsAreNotStored() {
    NDArray row = normal(1, 600);
    UnaryOperator<NDArray> model =
        x -> x.add(row.exp().mul(row.transpose())).add(NDArray.ones(600, 600));
    NDArray x = normal(600, 600);
    try (var frozen = FrozenModel.of(freezer, x, model)) {
      assertTrue(
          frozen.constantBytes() <= 3 * 600 * Float.BYTES, frozen.constantBytes() + " bytes");
      assertClose(model.apply(x), frozen.apply(x));
    }
  }

  @Test
  void randomNumbersAreDrawnInEachRun() {
    NDArray scale = NDArray.ones(50);
    try (var frozen = FrozenModel.of(freezer, List.of(), _ -> List.of(normal(50).mul(scale)))) {
      List<NDArray> draws =
          Stream.of(1L, 2L)
              .map(
                  key ->
                      frozen.applyAll(List.of(NDArray.of(new long[] {key}).squeeze(0))).getFirst())
              .toList();
      assertFalse(Arrays.equals(draws.get(0).toFloatArray(), draws.get(1).toFloatArray()));
    }
  }

  @EverySetup
  void writingToAnOutputChangesNoConstantAndNoOtherOutput() {
    NDArray weight = NDArray.of(new float[] {1, 2});
    try (var frozen =
        FrozenModel.of(
            freezer,
            List.of(),
            _ -> List.of(weight, weight.flip(0), weight.square(), weight.square()))) {
      for (int run = 0; run < 2; run++) {
        List<NDArray> outputs = frozen.applyAll(List.of());
        double[][] expected = {{1, 2}, {2, 1}, {1, 4}, {1, 4}};
        for (int i = 0; i < expected.length; i++) {
          assertValues(outputs.get(i), expected[i]);
          outputs.get(i).assign(NDArray.zeros(2));
        }
      }
    }
    assertValues(weight, 1, 2);
  }

  @Test
  void anUpdateFollowsItsInputWhenConstantsBeforeItGo() {
    NDArray step = NDArray.of(new float[] {1, 2});
    NDArray state = NDArray.of(new float[] {10, 20});
    Graph graph =
        Tracing.of(
                List.of(step, state),
                x -> {
                  x.get(1).assign(x.get(1).add(x.get(0).square()));
                  return List.of();
                })
            .graph();
    Freezer.Frozen result =
        Handles.borrow(
            "test",
            step,
            tensor ->
                freezer.freeze(graph, Map.of(graph.inputs().getFirst(), tensor), Context.cpu()));
    try (var frozen = new FrozenModel(new Call("frozen", result.graph()), result.constants())) {
      frozen.applyAll(List.of(state));
      frozen.applyAll(List.of(state));
    }
    assertValues(state, 12, 28);
  }

  @Test
  void aWriteToAConstantIsRefused() {
    NDArray weight = normal(2);
    assertRefused(
        IllegalArgumentException.class,
        () ->
            FrozenModel.of(
                freezer,
                normal(2),
                x -> {
                  weight.assign(x);
                  return x;
                }),
        "writes to a parameter");
  }

  @Test
  void loopsStayWholeAndInOrderEvenOnConstants() {
    NDArray weight = normal(3);
    try (var frozen =
        FrozenModel.of(
            freezer,
            normal(3),
            x -> {
              NDArray second = Ops.apply(new Loop(2), weight.exp());
              NDArray sum = Ops.apply(new Loop(1), x).add(Ops.apply(new Loop(1), x));
              return Ops.apply(new Loop(3), sum.add(second));
            })) {
      assertEquals(
          List.of(new Loop(2), new Loop(1), new Loop(1), new Loop(3)),
          frozen.call().graph().nodes().stream()
              .map(Node::op)
              .filter(Control.class::isInstance)
              .toList());
      assertEquals(
          List.of("Loop", "Loop", "Loop", "add", "add", "Loop", "copy"), frozen.operators());
    }
  }

  @EverySetup
  void aShapeThatComesBackComputesNothing() {
    UnaryOperator<NDArray> model = network();
    NDArray x = normal(2, 8, 6, 6);
    FrozenModel.of(freezer, x, model).close();
    assertEquals(List.of(), allocations(() -> FrozenModel.of(freezer, x, model).close()));
  }

  @EverySetup
  void batchSizesShareWeightsWhichGoWithTheirLastHolder() {
    UnaryOperator<NDArray> model = network();
    List<NDArray> batches =
        LongStream.rangeClosed(1, 12).mapToObj(n -> normal(n, 8, 6, 6)).toList();
    long before = liveBytes();
    List<FrozenModel> all;
    try (var _ = Scope.open()) {
      all = batches.stream().map(x -> FrozenModel.of(freezer, x, model)).toList();
    }
    // A back end may want another layout for the smallest batches.
    assertTrue(liveBytes() - before <= 3 * all.getFirst().constantBytes());
    freezer.close();
    try (var _ = Scope.open()) {
      for (int i = 0; i < all.size(); i++) {
        assertNear(
            model.apply(batches.get(i)), all.get(i).apply(batches.get(i)), 1e-5, "batch " + i);
      }
    }
    all.forEach(FrozenModel::close);
    assertEquals(before, liveBytes());
    assertRefused(
        IllegalStateException.class,
        () -> FrozenModel.of(freezer, batches.getFirst(), model),
        "closed");
  }

  @Test
  void constantsThatDependOnTheShapeDoNotPileUp() {
    long before = liveBytes();
    for (int length = 20_000; length < 20_060; length++) {
      try (var _ = Scope.open();
          var frozen =
              FrozenModel.of(
                  freezer,
                  NDArray.zeros(length),
                  x -> x.add(NDArray.arange(x.shape().size()).asType(DType.FLOAT32).sin()))) {
        assertEquals(length * (long) Float.BYTES, frozen.constantBytes());
      }
    }
    assertTrue(liveBytes() - before <= 1 << 20);
  }

  @Test
  void aConstantThatFailsIsReportedEachTimeAndLeavesNothing() {
    NDArray one = NDArray.of(new long[] {1});
    NDArray zero = NDArray.of(new long[] {0});
    NDArray x = NDArray.of(new long[] {5});
    long before = liveBytes();
    for (int i = 0; i < 2; i++) {
      assertThrows(
          TaskFailedException.class,
          () -> FrozenModel.of(freezer, x, y -> y.add(Formula.FLOOR_DIV.of(one, zero))));
    }
    assertEquals(before, liveBytes());
    List.of(one, zero, x).forEach(NDArray::close); // only now, so that none was collected above
  }

  @EverySetup
  void threadsThatFreezeTogetherShareOneCopy() {
    UnaryOperator<NDArray> model = network();
    NDArray x = normal(2, 8, 6, 6);
    float[] expected = model.apply(x).toFloatArray();
    long before = liveBytes();
    List<FrozenModel> all =
        Functions.onThreads(
            6,
            _ -> {
              try (var _ = Scope.open()) {
                var frozen = FrozenModel.of(freezer, x, model);
                assertArrayEquals(expected, frozen.apply(x).toFloatArray(), 1e-4f);
                return frozen;
              }
            });
    assertTrue(liveBytes() - before <= all.getFirst().constantBytes());
    all.forEach(FrozenModel::close);
  }
}
