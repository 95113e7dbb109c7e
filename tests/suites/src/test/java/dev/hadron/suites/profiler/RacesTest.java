package dev.hadron.suites.profiler;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.hadron.Context;
import dev.hadron.NDArray;
import dev.hadron.engine.Engine;
import dev.hadron.engine.event.Activity;
import dev.hadron.engine.event.EngineListener;
import dev.hadron.graph.Executor;
import dev.hadron.graph.Symbol;
import dev.hadron.ops.Sampling;
import dev.hadron.profiler.Profiler;
import dev.hadron.profiler.ProfilerOptions;
import dev.hadron.suites.support.Functions;
import dev.hadron.testing.Scoped;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The ways in which MXNet's profiler ended the process. */
@Scoped
class RacesTest {
  @TempDir Path folder;

  /**
   * Another listener holds the closing thread just after each enter, while a profiler starts or
   * stops.
   */
  @Test
  void itStartsAndStopsBetweenAnotherThreadsEnterAndExitAsAnExecutorIsFreed() {
    Executor executor =
        Symbol.of(Symbol.variable("a").mul(Symbol.variable("b")))
            .bind(Map.of("a", NDArray.ones(2), "b", NDArray.ones(2)));
    executor.forward(false);
    Path file = folder.resolve("trace.json");
    var profiler = new ArrayList<Profiler>();
    var calls = new AtomicInteger();
    EngineListener switcher =
        activity -> {
          if (activity.name().equals("close")) {
            calls.incrementAndGet();
            CompletableFuture.runAsync(
                    () -> {
                      if (profiler.isEmpty()) {
                        profiler.add(Profiler.start(file));
                      } else {
                        profiler.getFirst().stop();
                      }
                    })
                .join();
          }
          return null;
        };
    Engine.get().addListener(switcher);
    try {
      executor.close();
    } finally {
      Engine.get().removeListener(switcher);
    }
    assertEquals(2, calls.get());
    assertEquals(List.of(), Trace.read(file).names("MXNET_C_API"));
  }

  @Test
  void itStartsBetweenATasksKernelsAndCountsNoneOfThem() {
    NDArray x = NDArray.ones(2, 3);
    var started = new ArrayList<Profiler>();
    EngineListener starter =
        activity -> {
          if (activity.kind() == Activity.Kind.OPERATOR && started.isEmpty()) {
            started.add(Profiler.start(folder.resolve("trace.json")));
          }
          return null;
        };
    Engine.get().addListener(starter);
    x.softmax(1).waitToRead();
    Engine.get().removeListener(starter);
    x.exp();
    started.getFirst().close();
    assertEquals(List.of("exp"), Trace.read(folder.resolve("trace.json")).names("operator"));
  }

  @Test
  void memoryIsProfiledDuringBackwardPassesWhileOtherThreadsAllocateAndFree() {
    var isDone = new AtomicBoolean();
    try (var lesson = new Lesson(false);
        var profiler =
            Profiler.start(ProfilerOptions.of().file(folder.resolve("trace.json")).leaks(true))) {
      Functions.onThreads(
          4,
          thread -> {
            if (thread == 0) {
              try {
                lesson.steps(20);
              } finally {
                isDone.set(true);
              }
            }
            for (int round = 0; round < 300 && !isDone.get(); round++) {
              NDArray.zeros(1 + round).close();
              if (thread == 1) {
                profiler.pause();
                profiler.resume();
                assertFalse(profiler.memory().atPeak(Context.cpu()).isEmpty());
              }
            }
            return thread;
          });
      assertEquals(List.of(), profiler.memory().leaks());
      profiler.pause();
      profiler.resume();
      profiler.dump();
      assertEquals(
          Functions.liveBytes(),
          Trace.read(folder.resolve("trace.json")).counter("Memory: cpu/0").getLast());
    }
  }

  @Test
  @Tag("slow")
  void aThreadSwitchesItAThousandTimesDuringTraining() {
    Sampling.seed(1);
    var losses = new ArrayList<Double>();
    var isDone = new AtomicBoolean();
    try (var lesson = new Lesson(true)) {
      lesson.step();
      List<Long> counts =
          Functions.onThreads(
              2,
              thread -> {
                if (thread == 0) {
                  while (!isDone.get()) {
                    losses.add(lesson.step());
                  }
                  return 0L;
                }
                try {
                  return IntStream.range(0, 1000).mapToLong(this::switchOnce).sum();
                } finally {
                  isDone.set(true);
                }
              });
      assertTrue(counts.getLast() > 0, "no dump caught an operator");
    }
    Sampling.seed(1);
    try (var undisturbed = new Lesson(true)) {
      undisturbed.step();
      losses.stream().limit(100).forEach(loss -> assertEquals(loss, undisturbed.step(), 1e-5));
    }
  }

  private long switchOnce(int round) {
    Path file = folder.resolve("trace.json");
    try (var profiler = Profiler.start(file)) {
      if (round % 4 == 0) {
        profiler.pause();
        profiler.dump();
        Trace.read(file);
        profiler.resume();
      }
    }
    return Trace.read(file).in("operator").size();
  }
}
