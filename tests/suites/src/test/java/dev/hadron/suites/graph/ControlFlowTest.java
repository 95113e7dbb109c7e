package dev.hadron.suites.graph;

import static dev.hadron.suites.support.Checks.assertRefused;
import static dev.hadron.suites.support.Checks.assertShape;
import static dev.hadron.suites.support.Checks.assertValues;
import static dev.hadron.testing.ArrayAssertions.assertClose;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.hadron.Autograd;
import dev.hadron.Index;
import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.TaskFailedException;
import dev.hadron.gluon.Block;
import dev.hadron.gluon.Initializer;
import dev.hadron.gluon.Layer;
import dev.hadron.gluon.SymbolBlock;
import dev.hadron.gluon.nn.BatchNorm;
import dev.hadron.gluon.nn.Dense;
import dev.hadron.gluon.nn.Dropout;
import dev.hadron.gluon.nn.Sequential;
import dev.hadron.graph.ControlFlow;
import dev.hadron.graph.ControlFlow.Step;
import dev.hadron.graph.Symbol;
import dev.hadron.ops.Nn;
import dev.hadron.ops.Sampling;
import dev.hadron.suites.support.Functions;
import dev.hadron.testing.OperatorCheck;
import dev.hadron.testing.Scoped;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Loops and branches mean the same eagerly, hybridized, in a symbol and in a saved graph. */
@Scoped
class ControlFlowTest {
  private static final Shape STATE = Shape.of(3);

  /** Takes (rows, state, weight). */
  private static List<NDArray> recurrence(List<NDArray> in) {
    Step all =
        ControlFlow.foreach(
            in.subList(0, 1),
            in.subList(1, 2),
            (row, state) -> {
              NDArray next = row.getFirst().add(state.getFirst().mul(in.get(2))).tanh();
              return new Step(List.of(next.square()), List.of(next));
            });
    return List.of(all.outputs().getFirst(), all.states().getFirst());
  }

  private static List<NDArray> nested(List<NDArray> in) {
    Step all =
        ControlFlow.foreach(
            in.subList(0, 1),
            in.subList(1, 2),
            (row, state) -> {
              Step shrunk =
                  ControlFlow.whileLoop(
                      List.of(state.getFirst().add(row.getFirst().mul(3))),
                      x -> x.getFirst().abs().max().gt(1),
                      x -> {
                        NDArray next =
                            ControlFlow.cond(
                                x.getFirst().sum().gt(0),
                                () -> x.getFirst().mul(in.get(2).sigmoid()),
                                () -> x.getFirst().div(3));
                        return new Step(List.of(next.sin()), List.of(next));
                      },
                      4);
              return new Step(shrunk.outputs(), shrunk.states());
            });
    return List.of(all.outputs().getFirst(), all.states().getFirst().mul(in.get(2)));
  }

  static Stream<Named<UnaryOperator<List<NDArray>>>> programs() {
    return Stream.of(
        Named.of("foreach", ControlFlowTest::recurrence),
        Named.of("cond in whileLoop in foreach", ControlFlowTest::nested));
  }

  private static List<NDArray> arguments(long rows) {
    return List.of(
        Sampling.normal(0, 1, Shape.of(rows, 3)),
        Sampling.normal(0, 1, STATE),
        Sampling.normal(0, 1, STATE));
  }

  private static List<NDArray> withGradients(
      UnaryOperator<List<NDArray>> function, List<NDArray> arguments) {
    List<NDArray> inputs = arguments.stream().map(NDArray::copy).toList();
    inputs.forEach(NDArray::attachGrad);
    List<NDArray> outputs = Autograd.record(() -> function.apply(inputs));
    Autograd.backward(outputs, List.of());
    return Stream.concat(outputs.stream(), inputs.stream().map(NDArray::grad)).toList();
  }

  @ParameterizedTest
  @MethodSource("programs")
  void everyFormGivesTheEagerValuesAndGradients(
      UnaryOperator<List<NDArray>> program, @TempDir Path folder) {
    List<String> names = List.of("rows", "state", "weight");
    Symbol symbol = Symbol.of(program.apply(names.stream().map(Symbol::variable).toList()));
    symbol.save(
        folder.resolve("saved.json"),
        Map.of("rows", Shape.of(2, 3), "state", STATE, "weight", STATE));
    try (var hybrid = Functions.block(true, program);
        var composed = SymbolBlock.of(symbol, Map.of(), names);
        var saved = SymbolBlock.of(Symbol.load(folder.resolve("saved.json")), Map.of(), names)) {
      for (long rows : new long[] {1, 5, 5, 5, 9}) {
        List<NDArray> arguments = arguments(rows);
        List<NDArray> expected = withGradients(program, arguments);
        for (Block<List<NDArray>, List<NDArray>> form : List.of(hybrid, composed, saved)) {
          Models.assertAllNear(expected, withGradients(form::apply, arguments));
          Models.assertAllNear(expected.subList(0, 2), form.apply(arguments));
        }
      }
    }
  }

  @ParameterizedTest
  @MethodSource("programs")
  void gradientsMatchFiniteDifferencesToSecondOrder(UnaryOperator<List<NDArray>> program) {
    try (var hybrid = Functions.block(true, program)) {
      OperatorCheck.of(hybrid::apply, arguments(3)).assertGradients().assertSecondGradients();
    }
  }

  @Test
  void aWhileLoopStopsAtItsConditionOrItsLimitAndPadsWithZeros() {
    for (boolean isHybrid : List.of(false, true)) {
      try (var doubling =
          Functions.<NDArray, Step>block(
              isHybrid,
              start ->
                  ControlFlow.whileLoop(
                      List.of(start),
                      x -> x.getFirst().lt(10),
                      x -> new Step(x, List.of(x.getFirst().mul(2))),
                      4))) {
        assertLoop(doubling.apply(NDArray.scalar(3)), 12, 3, 6, 0, 0);
        assertLoop(doubling.apply(NDArray.scalar(0.25)), 4, 0.25, 0.5, 1, 2);
        assertLoop(doubling.apply(NDArray.scalar(11)), 11, 0, 0, 0, 0);
      }
    }
  }

  private static void assertLoop(Step loop, double state, double... outputs) {
    assertValues(loop.outputs().getFirst(), outputs);
    assertValues(loop.states().getFirst(), state);
  }

  @Test
  void anEmptySequenceGivesEmptyOutputsAndACopyOfTheState() {
    List<NDArray> arguments = arguments(0);
    try (var hybrid = Functions.block(true, ControlFlowTest::recurrence)) {
      for (List<NDArray> results : List.of(recurrence(arguments), hybrid.apply(arguments))) {
        assertShape(results.getFirst(), 0, 3);
        assertClose(arguments.get(1), results.getLast());
        assertNotEquals(arguments.get(1).variable(), results.getLast().variable());
      }
    }
  }

  @Test
  void aBodyIsTracedOnceWhateverTheDataDecides() {
    var traces = new AtomicInteger();
    try (var block =
        Functions.<NDArray, NDArray>block(
            true,
            rows ->
                ControlFlow.foreach(
                        List.of(rows),
                        List.of(),
                        (row, none) -> {
                          traces.incrementAndGet();
                          return new Step(
                              List.of(
                                  ControlFlow.cond(
                                      row.getFirst().gt(0), row::getFirst, row.getFirst()::neg)),
                              none);
                        })
                    .outputs()
                    .getFirst())) {
      for (int call = 0; call < 5; call++) {
        NDArray x = Sampling.normal(0, 1, Shape.of(200));
        assertClose(x.abs(), block.apply(x));
      }
      assertEquals(1, traces.get());
    }
  }

  @Test
  void theBranchThatIsNotTakenNeitherFailsNorSpoilsTheGradient() {
    try (var block =
        Functions.<NDArray, NDArray>block(
            true,
            x ->
                ControlFlow.cond(
                    x.sum().gt(0),
                    () -> x.log().take(NDArray.of(new int[] {7, 7}), 0),
                    x::square))) {
      NDArray x = NDArray.of(new float[] {0, -3});
      x.attachGrad();
      Autograd.record(() -> block.apply(x)).backward();
      assertValues(x.grad(), 0, -6);
      assertThrows(TaskFailedException.class, () -> block.apply(NDArray.ones(2)).waitToRead());
    }
  }

  private static final class Stateful extends Layer {
    private final Layer step =
        child("step", Sequential.of(Dense.of(3), BatchNorm.of(), Dropout.of(0.5)));

    @Override
    protected NDArray forward(NDArray x) {
      NDArray before = Nn.dropout(x, 0.5);
      NDArray steps =
          ControlFlow.foreach(
                  List.of(before),
                  List.of(),
                  (item, none) ->
                      new Step(
                          List.of(
                              ControlFlow.cond(
                                  item.getFirst().sum().gt(0),
                                  () -> step.apply(item.getFirst()),
                                  item::getFirst)),
                          none))
              .outputs()
              .getFirst();
      NDArray after = Nn.dropout(steps.add(before), 0.5).flatten();
      return after.get(Index.of(after.gt(0)));
    }
  }

  @Test
  void randomNumbersStatisticsAndMasksAroundALoopAreTheEagerOnes() {
    NDArray x = Sampling.normal(0.5, 1, Shape.of(6, 4, 3));
    List<List<NDArray>> results =
        Stream.of(false, true)
            .map(
                isHybrid -> {
                  try (var net = new Stateful()) {
                    Sampling.seed(3);
                    net.initialize(Initializer.xavier());
                    net.hybridize(isHybrid);
                    Autograd.record(() -> net.apply(x));
                    NDArray y = Autograd.record(() -> net.apply(x));
                    y.backward();
                    return Stream.concat(
                            Stream.of(y),
                            net.parameters().values().stream()
                                .map(
                                    each ->
                                        (each.isTrainable() ? each.grad() : each.data()).copy()))
                        .toList();
                  }
                })
            .toList();
    Models.assertAllNear(results.getFirst(), results.getLast());
  }

  @Test
  void aLongLoopHoldsOnlyItsNewestState() {
    NDArray start = NDArray.zeros(1 << 16);
    long before = Functions.liveBytes();
    ControlFlow.whileLoop(
            List.of(start),
            x -> x.getFirst().get(0).lt(200),
            x -> {
              assertTrue(Functions.liveBytes() - before < 3 * Float.BYTES * start.shape().size());
              return new Step(List.of(), List.of(x.getFirst().add(0.5).add(0.5)));
            },
            Integer.MAX_VALUE)
        .states()
        .forEach(last -> assertValues(last.get(0), 200));
  }

  @Test
  void readingATracedValueNamesCond() {
    try (var block =
        Functions.<NDArray, NDArray>block(true, x -> x.sum().item() > 0 ? x : x.neg())) {
      assertRefused(
          IllegalStateException.class,
          () -> block.apply(NDArray.ones(2)),
          "item",
          "ControlFlow.cond");
    }
    assertRefused(
        IllegalStateException.class,
        () -> Symbol.variable("x", Shape.of(1)).item(),
        "ControlFlow.cond");
  }

  @Test
  void wrongLoopsAndBranchesAreRefused() {
    NDArray x = NDArray.ones(2, 3);
    for (boolean isHybrid : List.of(false, true)) {
      Map.<String, UnaryOperator<NDArray>>of(
              "one element", a -> ControlFlow.cond(a, () -> a, () -> a),
              "one length",
                  a ->
                      ControlFlow.foreach(List.of(a, a.transpose()), List.of(), Step::new)
                          .outputs()
                          .getFirst(),
              "keep the states' shapes",
                  a ->
                      ControlFlow.foreach(List.of(a), List.of(a), (row, _) -> new Step(row, row))
                          .outputs()
                          .getFirst(),
              "must return 1 states",
                  a ->
                      ControlFlow.foreach(
                              List.of(a), List.of(a), (row, _) -> new Step(row, List.of()))
                          .outputs()
                          .getFirst(),
              "cannot be negative",
                  a ->
                      ControlFlow.whileLoop(List.of(a), List::getFirst, s -> new Step(s, s), -1)
                          .outputs()
                          .getFirst())
          .forEach(
              (message, function) -> {
                try (var block = Functions.block(isHybrid, function)) {
                  assertRefused(IllegalArgumentException.class, () -> block.apply(x), message);
                }
              });
    }
    try (var block =
        Functions.<NDArray, NDArray>block(
            true, a -> ControlFlow.cond(a.sum(), () -> a, a::transpose))) {
      assertRefused(
          IllegalArgumentException.class,
          () -> block.apply(x),
          "both branches",
          "(2, 3)",
          "(3, 2)");
    }
  }

  @Test
  void anOutputIsWhatItWasWhenItsStepEnded() {
    for (boolean isHybrid : List.of(false, true)) {
      try (var block =
          Functions.<NDArray, NDArray>block(
              isHybrid,
              rows -> {
                NDArray total = NDArray.scalar(0);
                return ControlFlow.foreach(
                        List.of(rows),
                        List.of(),
                        (row, none) -> {
                          total.addInPlace(row.getFirst());
                          return new Step(List.of(total), none);
                        })
                    .outputs()
                    .getFirst()
                    .add(total);
              })) {
        assertValues(block.apply(NDArray.of(new float[] {1, 2, 3})), 7, 9, 12);
      }
    }
  }
}
