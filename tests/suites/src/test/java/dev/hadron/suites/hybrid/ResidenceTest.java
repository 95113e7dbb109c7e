package dev.hadron.suites.hybrid;

import static dev.hadron.suites.support.Checks.assertNear;
import static dev.hadron.suites.support.Functions.activities;
import static dev.hadron.suites.support.Functions.allocations;
import static dev.hadron.suites.support.Functions.liveBytes;
import static dev.hadron.testing.ArrayAssertions.assertClose;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.hadron.Autograd;
import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.Scope;
import dev.hadron.Shape;
import dev.hadron.TaskFailedException;
import dev.hadron.engine.event.Activity;
import dev.hadron.internal.ir.graph.Call;
import dev.hadron.internal.ir.graph.Graph;
import dev.hadron.internal.runtime.Residence;
import dev.hadron.ops.Nn;
import dev.hadron.ops.Sampling;
import dev.hadron.suites.support.Functions;
import dev.hadron.suites.support.Tracing;
import dev.hadron.testing.EverySetup;
import dev.hadron.testing.Scoped;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Calls that keep their arena and their plans between runs. */
@Scoped
class ResidenceTest {
  private static final int HIDDEN = 512;

  /** Takes (data, weight). Its temporaries are far larger than its operands and its result. */
  private static NDArray model(List<NDArray> inputs) {
    NDArray weight = inputs.get(1);
    return inputs.get(0).matmul(weight).tanh().matmul(weight.transpose()).tanh();
  }

  private static List<NDArray> operands(long rows) {
    return List.of(
        Sampling.normal(0, 1, Shape.of(rows, 4)), Sampling.normal(0, 0.05, Shape.of(4, HIDDEN)));
  }

  private static Call trace(List<NDArray> inputs, Function<List<NDArray>, NDArray> function) {
    return new Call("model", Tracing.of(inputs, x -> List.of(function.apply(x))).graph());
  }

  private static Call adopt(Residence residence, List<NDArray> inputs) {
    return residence.adopt(trace(inputs, ResidenceTest::model));
  }

  private static NDArray run(Call call, List<NDArray> inputs) {
    return Tracing.run(call, inputs, List.of()).getFirst();
  }

  private static NDArray weightGradient(
      List<NDArray> inputs, Function<List<NDArray>, NDArray> forward) {
    Autograd.record(() -> forward.apply(inputs).square().sum()).backward();
    return inputs.get(1).grad().copy();
  }

  private static long arenasTaken(long rows, Runnable work) {
    return allocations(work).stream().filter(bytes -> bytes >= rows * HIDDEN * Float.BYTES).count();
  }

  private static long compilations(Runnable work) {
    return activities(Activity.Kind.API_CALL, work).stream()
        .filter(activity -> activity.name().equals("compile"))
        .count();
  }

  @EverySetup
  void runsShareOneArenaUntilTheClose() {
    List<NDArray> inputs = operands(32);
    NDArray expected = Scope.call(() -> model(inputs));
    long before = liveBytes();
    var residence = new Residence(true, false);
    Call call = adopt(residence, inputs);
    Runnable twentyRuns =
        () -> {
          try (var _ = Scope.open()) {
            Stream.generate(() -> run(call, inputs))
                .limit(20)
                .toList()
                .forEach(result -> assertClose(expected, result));
          }
        };
    assertEquals(1, arenasTaken(32, twentyRuns));
    assertTrue(liveBytes() - before >= 32 * HIDDEN * Float.BYTES);
    residence.close();
    assertEquals(before, liveBytes());
    assertEquals(20, arenasTaken(32, twentyRuns));
    assertEquals(before, liveBytes());
    assertClose(expected, run(call, inputs)); // also keeps these from being collected above
  }

  @EverySetup
  void twoShapesAlternateForwardAndBackwardWithoutWaiting() {
    List<List<NDArray>> inputs = List.of(operands(8), operands(40));
    inputs.forEach(each -> each.get(1).attachGrad());
    List<NDArray> expected =
        inputs.stream().map(each -> weightGradient(each, ResidenceTest::model)).toList();
    try (var residence = new Residence(true, true)) {
      List<Call> calls = inputs.stream().map(each -> adopt(residence, each)).toList();
      var gradients = new ArrayList<NDArray>();
      for (int step = 0; step < 200; step++) {
        Call call = calls.get(step % 2);
        gradients.add(weightGradient(inputs.get(step % 2), x -> run(call, x)));
      }
      for (int step = 0; step < gradients.size(); step++) {
        assertNear(expected.get(step % 2), gradients.get(step), 1e-5, "step " + step);
      }
    }
  }

  @Test
  void aBackwardPassUsesTheKeptArenaAndSurvivesTheClose() {
    List<NDArray> inputs = operands(32);
    inputs.get(1).attachGrad();
    NDArray expected = weightGradient(inputs, ResidenceTest::model);
    var residence = new Residence(true, true);
    Call call = adopt(residence, inputs);
    weightGradient(inputs, x -> run(call, x));
    NDArray early = Autograd.record(() -> run(call, inputs).square().sum());
    NDArray late = Autograd.record(() -> run(call, inputs).square().sum());
    assertEquals(0, arenasTaken(32, early::backward));
    residence.close();
    inputs.get(1).grad().assign(NDArray.zeros(4, HIDDEN));
    assertEquals(1, arenasTaken(32, late::backward));
    assertNear(expected, inputs.get(1).grad(), 1e-5, "the gradient");
  }

  @Test
  void everNewShapesKeepOnlyTheLargestArena() {
    long before = liveBytes();
    try (var residence = new Residence(true, true)) {
      for (int rows = 1; rows <= 60; rows++) {
        try (var _ = Scope.open()) {
          List<NDArray> inputs = operands(rows);
          assertClose(model(inputs), run(adopt(residence, inputs), inputs));
        }
      }
      List<NDArray> largest = operands(60);
      Call plain = trace(largest, ResidenceTest::model);
      long oneArena = Collections.max(allocations(() -> run(plain, largest).close()));
      largest.forEach(NDArray::close);
      assertEquals(oneArena, liveBytes() - before);
    }
  }

  @EverySetup
  void aFailedRunDoesNotReachTheNext() {
    Function<List<NDArray>, NDArray> lookUp =
        x -> model(List.of(Nn.embedding(x.get(2), x.get(0)), x.get(1)));
    List<NDArray> tables = operands(3);
    List<NDArray> good = List.of(tables.get(0), tables.get(1), NDArray.of(new long[] {0, 2}));
    List<NDArray> bad = List.of(tables.get(0), tables.get(1), NDArray.of(new long[] {0, 7}));
    try (var residence = new Residence(true, true)) {
      Call call = residence.adopt(trace(good, lookUp));
      NDArray failed = run(call, bad);
      NDArray skipped =
          run(call, List.of(good.get(0), good.get(1), failed.sum(1).asType(DType.INT64)));
      assertClose(lookUp.apply(good), run(call, good));
      assertThrows(TaskFailedException.class, failed::toFloatArray);
      assertThrows(TaskFailedException.class, skipped::toFloatArray);
    }
  }

  @EverySetup
  void threadsWithTheirOwnShapesGetTheirOwnAnswersWhileItCloses() {
    var residence = new Residence(true, true);
    List<List<NDArray>> inputs = LongStream.range(1, 7).mapToObj(n -> operands(5 * n)).toList();
    Functions.onThreads(
        inputs.size(),
        thread -> {
          try (var _ = Scope.open()) {
            List<NDArray> own = inputs.get(thread);
            Call call = adopt(residence, own);
            List<NDArray> results = Stream.generate(() -> run(call, own)).limit(40).toList();
            if (thread == 0) {
              residence.close();
            }
            NDArray expected = model(own);
            results.forEach(result -> assertClose(expected, result));
            return thread;
          }
        });
  }

  @Test
  @Tag("slow")
  void keptPlansOutliveTheSharedCaches() {
    List<NDArray> inputs = operands(4);
    inputs.get(1).attachGrad();
    try (var residence = new Residence(false, true)) {
      Call kept = adopt(residence, inputs);
      Call plain = trace(inputs, ResidenceTest::model);
      NDArray head = NDArray.ones(4, 4);
      Consumer<Call> step =
          call -> {
            run(call, inputs);
            Autograd.backward(List.of(Autograd.record(() -> run(call, inputs))), List.of(head));
          };
      step.accept(kept);
      step.accept(plain);
      floodSharedCaches();
      step.accept(trace(inputs, ResidenceTest::model)); // brings back what any backward pass runs
      assertEquals(0, compilations(() -> step.accept(kept)));
      assertEquals(3, compilations(() -> step.accept(plain)));
    }
  }

  private static void floodSharedCaches() {
    NDArray x = NDArray.ones(1);
    x.attachGrad();
    Graph graph = trace(List.of(x), all -> all.getFirst().neg()).graph();
    for (int i = 0; i < 22_000; i++) {
      try (var _ = Scope.open();
          var _ = i % 3 == 0 ? Autograd.record() : Autograd.pause()) {
        run(new Call("filler", graph), List.of(x));
      }
    }
  }
}
