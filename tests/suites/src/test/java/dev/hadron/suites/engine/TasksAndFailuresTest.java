package dev.hadron.suites.engine;

import static dev.hadron.suites.support.Checks.assertRefused;
import static dev.hadron.suites.support.Checks.assertValues;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.hadron.Autograd;
import dev.hadron.NDArray;
import dev.hadron.TaskFailedException;
import dev.hadron.engine.Engine;
import dev.hadron.engine.Task;
import dev.hadron.engine.Variable;
import dev.hadron.engine.event.Activity;
import dev.hadron.engine.event.EngineListener;
import dev.hadron.gluon.nn.Activation;
import dev.hadron.suites.support.Functions;
import dev.hadron.testing.EverySetup;
import dev.hadron.testing.Scoped;
import dev.hadron.testing.Setup;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

@Scoped
class TasksAndFailuresTest {
  private static NDArray failed() {
    return NDArray.ones(4).takeAlongAxis(NDArray.of(new int[] {0, 1, 2, 9}), 0);
  }

  @EverySetup
  void everyReadOfAFailureAndOfWhatFollowsFromItThrows() {
    NDArray bad = failed();
    NDArray derived = bad.add(1).sum();
    NDArray target = NDArray.zeros(4);
    target.addInPlace(bad);
    assertRefused(
        TaskFailedException.class,
        Engine.get()::waitAll,
        "takeAlongAxis failed",
        "from 0 to 3, but one is 9",
        "called at dev.hadron.suites.engine.TasksAndFailuresTest.failed");
    Engine.get().waitAll();
    for (NDArray each : List.of(bad, derived, derived, target)) {
      assertRefused(TaskFailedException.class, each::toFloatArray, "takeAlongAxis failed");
    }
    assertTrue(bad.toString().contains("unreadable: takeAlongAxis failed"));
    assertValues(NDArray.ones(2).add(1), 2, 2);
  }

  @Test
  void onlyAFullOverwriteClearsAFailure() {
    NDArray bad = failed();
    bad.slice(0, 0, 2).fill(1);
    assertThrows(TaskFailedException.class, bad::waitToRead);
    bad.flip(0).fill(2);
    assertValues(bad, 2, 2, 2, 2);
  }

  @Test
  void aFailedLossGivesFailedGradients() {
    NDArray w = NDArray.ones(4);
    w.attachGrad();
    Autograd.record(() -> w.add(failed())).backward();
    assertThrows(TaskFailedException.class, w.grad()::waitToRead);
  }

  @EverySetup
  void aUsersTaskTakesItsPlaceAmongOperators() {
    NDArray source = NDArray.ones(300, 300).matmul(NDArray.ones(300, 1)).slice(0, 0, 2);
    NDArray target = NDArray.zeros(2, 1);
    Engine.get()
        .push(
            Task.of(
                    "halve",
                    () ->
                        target.set(
                            Arrays.stream(source.toDoubleArray())
                                .map(value -> value / 2)
                                .toArray()))
                .reads(source.variable())
                .writes(target.variable()));
    source.fill(0);
    assertValues(target.add(1), 151, 151);
  }

  @EverySetup
  void aTaskThatWaitsForWhatItDidNotDeclareFails() {
    NDArray undeclared = NDArray.ones(1);
    var result = new Variable();
    Engine.get().push(Task.of("peek", undeclared::item).overwrites(result));
    assertRefused(
        TaskFailedException.class,
        () -> Engine.get().waitToRead(result),
        "peek failed",
        "did not declare");
  }

  @Test
  void operatorsInABulkGiveTheSameResults() {
    NDArray x = NDArray.zeros(50_000);
    try (var _ = Engine.get().bulk(16)) {
      IntStream.range(0, 40).forEach(_ -> x.addInPlace(1));
      assertValues(x.min(), 40);
    }
  }

  @Test
  void aListenerHearsTheEndOfJustWhatItHeardBegin() {
    var heard = new CopyOnWriteArrayList<String>();
    EngineListener listener =
        activity -> {
          if (activity.kind() != Activity.Kind.TASK) {
            return null;
          }
          heard.add("enter " + activity.name());
          return () -> heard.add("exit " + activity.name());
        };
    var order = new Variable();
    Engine.get().push(Task.of("adds", () -> Engine.get().addListener(listener)).writes(order));
    Engine.get()
        .push(Task.of("removes", () -> Engine.get().removeListener(listener)).writes(order));
    Engine.get().push(Task.of("later", () -> {}).writes(order));
    Engine.get().waitAll();
    assertEquals(List.of("enter removes", "exit removes"), heard);
  }

  @Test
  void aListenerThatThrowsDisturbsNothing() {
    var calls = new AtomicInteger();
    EngineListener listener =
        activity ->
            activity.kind() != Activity.Kind.OPERATOR
                ? null
                : calls.incrementAndGet() == 1
                    ? () -> {
                      throw new AssertionError("expected, at exit");
                    }
                    : Optional.<EngineListener.Exit>empty().orElseThrow();
    NDArray x = NDArray.of(new float[] {1});
    Engine.get().addListener(listener);
    try {
      assertValues(x.add(x).add(x), 3);
    } finally {
      Engine.get().removeListener(listener);
    }
    assertEquals(2, calls.get());
  }

  @Test
  void apiCallsAreHeard() {
    NDArray x = NDArray.ones(1);
    x.attachGrad();
    List<String> names =
        Functions.activities(
                Activity.Kind.API_CALL,
                () -> {
                  try (NDArray y = Autograd.record(() -> Activation.tanh().apply(x))) {
                    y.backward();
                    y.waitToRead();
                  }
                })
            .stream()
            .map(Activity::name)
            .toList();
    assertTrue(
        names.containsAll(List.of("forward", "backward", "waitToRead", "close", "waitAll")),
        names.toString());
  }

  @Test
  void aTaskCanUseWhatItDeclaredThoughItsScopeHasEnded() {
    var closed = new Semaphore(0);
    var log = new ArrayList<Double>();
    NDArray loss = NDArray.scalar(2);
    Variable variable = loss.variable();
    Setup.of("jvm")
        .call(
            () -> {
              Engine.get()
                  .push(
                      Task.of(
                              "log",
                              () -> {
                                closed.acquireUninterruptibly();
                                log.add(loss.item());
                              })
                          .reads(variable));
              loss.close();
              closed.release();
              return log;
            });
    assertEquals(List.of(2.0), log);
    assertRefused(
        IllegalStateException.class,
        () -> Engine.get().push(Task.of("late", () -> {}).reads(variable)),
        "'late' declares an array that has been closed");
  }

  @EverySetup
  void aTaskCannotCallOperatorsOnWhatItDeclaredAndHasItsOwnModes() {
    NDArray x = NDArray.ones(1);
    Engine.get().push(Task.of("bump", () -> x.addInPlace(1)).writes(x.variable()));
    assertRefused(
        TaskFailedException.class, x::waitToRead, "add: the task 'bump' cannot call an operator");
    var recording = new AtomicBoolean(true);
    try (var _ = Autograd.record()) {
      Engine.get().push(Task.of("look", () -> recording.set(Autograd.isRecording())));
      Engine.get().waitAll();
    }
    assertFalse(recording.get());
  }
}
