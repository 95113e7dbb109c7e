package dev.hadron.profiler;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.hadron.Context;
import dev.hadron.NDArray;
import dev.hadron.engine.Engine;
import dev.hadron.engine.Task;
import dev.hadron.engine.event.Activity;
import dev.hadron.testing.EverySetup;
import dev.hadron.testing.Scoped;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Scoped
class ProfilerTest {
  @TempDir Path folder;

  private static List<JsonNode> events(Path file, String category) throws IOException {
    return new ObjectMapper()
        .readTree(file.toFile())
        .get("traceEvents")
        .valueStream()
        .filter(event -> event.path("cat").asText().equals(category))
        .toList();
  }

  private static List<String> names(Path file, String category) throws IOException {
    return events(file, category).stream().map(event -> event.get("name").asText()).toList();
  }

  @EverySetup
  void eachPhaseGetsItsOwnOperatorsEvenThoseStillQueued() throws IOException {
    NDArray x = NDArray.ones(300, 300);
    try (var _ = Profiler.start(folder.resolve("first.json"))) {
      x.matmul(x).exp();
    }
    x.log();
    try (var _ = Profiler.start(folder.resolve("second.json"))) {
      x.tanh();
    }
    assertEquals(List.of("matmul", "exp"), names(folder.resolve("first.json"), "operator"));
    assertEquals(List.of("tanh"), names(folder.resolve("second.json"), "operator"));
  }

  @Test
  void anOperatorLiesWithinItsTaskAndSaysWhatRan() throws IOException {
    Path file = folder.resolve("trace.json");
    NDArray x = NDArray.ones(2, 3);
    try (var _ = Profiler.start(file)) {
      x.add(x);
    }
    JsonNode operator = events(file, "operator").getFirst();
    JsonNode task = events(file, "task").getFirst();
    assertEquals("X", operator.get("ph").asText());
    assertEquals(task.get("tid"), operator.get("tid"));
    assertTrue(
        task.get("ts").asDouble() <= operator.get("ts").asDouble()
            && operator.get("dur").asDouble() <= task.get("dur").asDouble());
    assertEquals(
        Map.of(
            "kernel",
            "add",
            "implementation",
            "jvm:elementwise",
            "inputs",
            "float32 (2, 3), float32 (2, 3)",
            "outputs",
            "float32 (2, 3)"),
        new ObjectMapper().convertValue(operator.get("args"), Map.class));
    assertEquals(List.of("process_name", "thread_name"), names(file, ""));
  }

  @Test
  void usersNamesStayText() throws IOException {
    String name = "\"},\\\n\u0001</script> é 😀";
    try (var _ = Profiler.start(folder.resolve("trace.json"))) {
      Engine.get().push(Task.of(name, () -> {}));
    }
    assertEquals(List.of(name), names(folder.resolve("trace.json"), "task"));
  }

  @Test
  void anUnwritableFileIsRefusedAtTheStart() {
    Path file = folder.resolve("missing/trace.json");
    assertEquals(
        "cannot write " + file + ": no such file or folder",
        assertThrows(UncheckedIOException.class, () -> Profiler.start(file)).getMessage());
  }

  @Test
  void eventsBeyondTheLimitAreCounted() throws IOException {
    var recording = new Recording(2);
    for (int i = 0; i < 5; i++) {
      recording.onEnter(new Activity(Activity.Kind.TASK, "task", Context.cpu(), Map.of())).onExit();
    }
    var text = new ByteArrayOutputStream();
    ChromeTrace.write(recording.snapshot(), text);
    assertEquals(
        3, new ObjectMapper().readTree(text.toByteArray()).at("/otherData/droppedEvents").asInt());
  }

  @Test
  void threadsThatFollowOneAnotherShareATrack() {
    var activity = new Activity(Activity.Kind.TASK, "task", Context.cpu(), Map.of());
    List<Recording.Span> spans =
        List.of(
            new Recording.Span(activity, 1, "loader", 0, 5),
            new Recording.Span(activity, 2, "loader", 6, 5),
            new Recording.Span(activity, 1, "loader", 8, 1),
            new Recording.Span(activity, 3, "loader", 10, 5),
            new Recording.Span(activity, 4, "other", 20, 5));
    assertEquals(List.of(1L, 2L, 1L, 1L, 4L), spans.stream().map(new Tracks(spans)::of).toList());
  }
}
