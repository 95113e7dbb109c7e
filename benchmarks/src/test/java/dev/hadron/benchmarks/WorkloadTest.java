package dev.hadron.benchmarks;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.hadron.engine.Engine;
import dev.hadron.engine.event.Activity;
import dev.hadron.engine.event.EngineListener;
import dev.hadron.testing.Scoped;
import java.util.ArrayList;
import java.util.Collections;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Checks that a step has done the work that it is timed for by the time that it returns. It times
 * nothing.
 */
@Scoped
class WorkloadTest {
  @ParameterizedTest
  @CsvSource({
    "TINY_OPS, add, 1000",
    "POINTWISE, Gelu, 1",
    "MLP_TRAIN, Trainer.step, 1",
    "LENET_TRAIN, Trainer.step, 1"
  })
  void aStepEndsWhenItsLastTaskHas(Workload workload, String task, int count) throws Exception {
    var owned = new ArrayList<AutoCloseable>();
    var ended = new CopyOnWriteArrayList<String>();
    EngineListener listener =
        activity -> activity.kind() == Activity.Kind.TASK ? () -> ended.add(activity.name()) : null;
    Runnable step = workload.prepare(true, owned::add);
    Engine.get().addListener(listener);
    step.run();
    assertEquals(count, Collections.frequency(ended, task));
    Engine.get().removeListener(listener);
    for (AutoCloseable each : owned) {
      each.close();
    }
  }
}
