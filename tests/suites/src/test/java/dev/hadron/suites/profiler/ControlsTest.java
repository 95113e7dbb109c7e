package dev.hadron.suites.profiler;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.hadron.NDArray;
import dev.hadron.engine.Engine;
import dev.hadron.engine.Task;
import dev.hadron.gluon.Block;
import dev.hadron.profiler.Profiler;
import dev.hadron.profiler.ProfilerOptions;
import dev.hadron.profiler.Span;
import dev.hadron.suites.support.Functions;
import dev.hadron.testing.EverySetup;
import dev.hadron.testing.Scoped;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardWatchEventKinds;
import java.nio.file.WatchService;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Scoped
class ControlsTest {
  @TempDir Path folder;

  private List<String> operators(String file) {
    return Trace.read(folder.resolve(file)).names("operator");
  }

  private ProfilerOptions to(String file) {
    return ProfilerOptions.of().file(folder.resolve(file));
  }

  @EverySetup
  void eachPhaseGetsItsOwnOperatorsEvenThoseStillQueued() {
    NDArray x = NDArray.ones(300, 300);
    try (var profiler = Profiler.start(to("first.json"))) {
      x.matmul(x).exp();
      profiler.configure(to("second.json"));
      x.tanh();
    }
    x.log();
    try (var _ = Profiler.start(folder.resolve("third.json"))) {
      x.sqrt();
    }
    assertEquals(List.of("matmul", "exp"), operators("first.json"));
    assertEquals(List.of("tanh"), operators("second.json"));
    assertEquals(List.of("sqrt"), operators("third.json"));
  }

  @Test
  void controlsInAnyOrderRecordWhatRanWhileRecording(RandomGenerator random) {
    NDArray x = NDArray.ones(200, 200);
    long expected = 0;
    boolean isRecording = true;
    try (var profiler = Profiler.start(to("trace.json"))) {
      for (int i = 0; i < 150; i++) {
        int control = random.nextInt(6);
        switch (control) {
          case 0 -> profiler.pause();
          case 1 -> profiler.stop();
          case 2, 3 -> profiler.resume();
          case 4 -> profiler.dump();
          default -> profiler.configure(to("trace.json").memory(random.nextBoolean()));
        }
        isRecording = control < 4 ? control >= 2 : isRecording;
        x.exp().close();
        expected += isRecording ? 1 : 0;
      }
      assertEquals(expected, profiler.aggregates().byOperator().getFirst().count());
    }
    assertEquals(expected, operators("trace.json").size());
  }

  @Test
  void eachSubjectCanBeLeftOut() {
    NDArray x = NDArray.ones(2);
    try (Block<NDArray, NDArray> block = Functions.block(true, NDArray::exp);
        var profiler = Profiler.start(to("graphs.json").imperative(false).aggregates(false))) {
      block.apply(x).tanh();
      assertEquals(List.of(), profiler.aggregates().rows());
      profiler.configure(to("eager.json").graphs(false).apiCalls(false).memory(false));
      block.apply(x).tanh();
    }
    assertEquals(List.of("exp"), operators("graphs.json"));
    assertEquals(List.of("tanh"), operators("eager.json"));
    Trace eager = Trace.read(folder.resolve("eager.json"));
    assertEquals(List.of(), eager.names("MXNET_C_API"));
    assertEquals(List.of(), eager.counter("Memory: cpu/0"));
  }

  @Test
  void eventsBeyondTheLimitAreCountedAndADumpMakesRoom() {
    try (var profiler = Profiler.start(to("trace.json").memory(false).maxEvents(3))) {
      for (int dump = 0; dump < 2; dump++) {
        IntStream.range(0, 5).forEach(_ -> Profiler.event("e").close());
        profiler.dump();
      }
      assertEquals(10, profiler.aggregates().rows().getFirst().count());
    }
    Trace trace = Trace.read(folder.resolve("trace.json"));
    assertEquals(6, trace.in("event").size());
    assertEquals(4, trace.dropped());
  }

  @Test
  void anUnwritableFileIsRefusedByTheCallThatNamesIt() {
    String message =
        "cannot write " + folder.resolve("missing/trace.json") + ": no such file or folder";
    assertEquals(
        message,
        assertThrows(UncheckedIOException.class, () -> Profiler.start(to("missing/trace.json")))
            .getMessage());
    try (var profiler = Profiler.start(to("trace.json"))) {
      assertEquals(
          message,
          assertThrows(
                  UncheckedIOException.class, () -> profiler.configure(to("missing/trace.json")))
              .getMessage());
      NDArray.of(new float[1]).exp();
    }
    assertEquals(List.of("exp"), operators("trace.json"));
  }

  @Test
  void aDumpThatFailsLosesNothing() throws IOException {
    Path gone = Files.createDirectory(folder.resolve("gone"));
    NDArray x = NDArray.ones(1);
    try (var profiler = Profiler.start(to("gone/trace.json"))) {
      Files.delete(gone);
      x.exp();
      assertThrows(UncheckedIOException.class, profiler::dump);
      x.tanh();
      assertThrows(UncheckedIOException.class, profiler::stop);
      profiler.configure(to("elsewhere.json"));
    }
    assertEquals(List.of("exp", "tanh"), operators("elsewhere.json"));
  }

  @Test
  void aFileThatWasMovedAwayIsBegunAgain() throws IOException {
    NDArray x = NDArray.ones(1);
    try (var profiler = Profiler.start(to("trace.json"))) {
      x.exp();
      profiler.dump();
      Files.move(folder.resolve("trace.json"), folder.resolve("first.json"));
      x.tanh();
    }
    assertEquals(List.of("exp"), operators("first.json"));
    assertEquals(List.of("tanh"), operators("trace.json"));
  }

  @Test
  void aFileKeepsItsEventsWhenItIsTouchedOrNamedAgainAndAfterTheStop() throws IOException {
    NDArray x = NDArray.ones(1);
    Path file = folder.resolve("trace.json");
    try (var profiler = Profiler.start(file)) {
      x.exp();
      Span late = Profiler.event("late");
      profiler.configure(ProfilerOptions.of());
      Files.setLastModifiedTime(file, FileTime.fromMillis(0));
      x.sin();
      profiler.configure(to("trace.json"));
      x.tanh();
      profiler.stop();
      late.close();
      assertEquals(List.of("exp", "tanh"), operators("trace.json"));
      Files.writeString(file, "processed");
    }
    assertEquals("processed", Files.readString(file));
  }

  @Test
  void anInterruptedThreadAndATaskCanBothStopIt() {
    NDArray x = NDArray.ones(1);
    Profiler profiler = Profiler.start(to("trace.json"));
    x.exp().waitToRead();
    Thread.currentThread().interrupt();
    profiler.stop();
    assertTrue(Thread.interrupted());
    profiler.resume();
    Engine.get().push(Task.of("stops", profiler::stop));
    Engine.get().waitAll();
    assertEquals(List.of("exp"), operators("trace.json"));
  }

  @Test
  void aContinuousDumpIsConfiguredAgainWhileItRuns() throws Exception {
    try (var lesson = new Lesson(true);
        WatchService changes = folder.getFileSystem().newWatchService();
        var profiler = Profiler.start(to("0.json").dumpEvery(Duration.ofMillis(1)))) {
      folder.register(changes, StandardWatchEventKinds.ENTRY_CREATE);
      for (int round = 0; round < 12; round++) {
        String file = round / 2 + ".json";
        profiler.configure(to(file).dumpEvery(Duration.ofMillis(1 + round)));
        lesson.step();
        // No call here dumps to this file, so only the background thread can bring the step.
        while (!Files.exists(folder.resolve(file))
            || Collections.frequency(Trace.read(folder.resolve(file)).names("task"), "Trainer.step")
                <= round % 2) {
          var key = changes.take();
          key.pollEvents();
          key.reset();
        }
      }
    }
    IntStream.range(0, 6)
        .forEach(
            i -> assertEquals(2, Collections.frequency(operators(i + ".json"), "Trainer.step")));
  }
}
