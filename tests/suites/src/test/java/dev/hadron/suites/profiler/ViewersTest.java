package dev.hadron.suites.profiler;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.hadron.profiler.Domain;
import dev.hadron.profiler.Profiler;
import dev.hadron.profiler.ProfilerOptions;
import dev.hadron.testing.Scoped;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Opens the profiler's files in the programs that people read them with. */
@Scoped
@Tag("project")
class ViewersTest {
  private static final Path VIEWERS = Path.of("../../ci/viewers");

  @TempDir Path folder;

  @BeforeEach
  void profileInTwoDumps() {
    assumeTrue(
        Files.isDirectory(VIEWERS.resolve("node_modules"))
            || Boolean.getBoolean("hadron.test.requireAll"),
        "the viewers are not installed; ci/install does that");
    try (var lesson = new Lesson(true);
        var profiler =
            Profiler.start(ProfilerOptions.of().file(folder.resolve("trace.json")).leaks(true))) {
      for (int step = 0; step < 2; step++) {
        try (var _ = Profiler.scope(Lesson.HOSTILE);
            var _ = Domain.of("training").frame("step")) {
          lesson.step();
        }
        Domain.of("training").mark("done");
        profiler.dump();
      }
      profiler.writeReport(folder.resolve("report.html"));
    }
  }

  private JsonNode read(String viewer, String file) throws Exception {
    Path errors = folder.resolve("errors.txt");
    Process process =
        new ProcessBuilder(
                "node",
                VIEWERS.resolve("read.js").toString(),
                viewer,
                folder.resolve(file).toString())
            .redirectError(errors.toFile())
            .start();
    byte[] output = process.getInputStream().readAllBytes();
    assertEquals(0, process.waitFor(), Files.readString(errors));
    return new ObjectMapper().readTree(output);
  }

  private static List<String> texts(JsonNode array) {
    return array.valueStream().map(JsonNode::asText).toList();
  }

  @Test
  void devToolsReadsTheTrace() throws Exception {
    JsonNode seen = read("devtools", "trace.json");
    assertTrue(texts(seen.get("threads")).contains("hadron-cpu(0)-compute-0"), seen.toString());
    assertEquals(2, Collections.frequency(texts(seen.get("spans")), "operator Convolution"));
    assertEquals(2, Collections.frequency(texts(seen.get("spans")), "scope " + Lesson.HOSTILE));
    assertTrue(
        seen.get("flows").toString().contains("[\"Convolution\",\"_backward_Convolution\"]"),
        seen.get("flows").toString());
  }

  @Test
  void speedscopeReadsTheTrace() throws Exception {
    JsonNode seen = read("speedscope", "trace.json");
    assertEquals(List.of(), texts(seen.get("warnings")));
    assertTrue(seen.get("threads").toString().contains("hadron-cpu(0)-compute-0"), seen.toString());
    // It shows a span's arguments after its name.
    List<String> names =
        texts(seen.get("spans")).stream().map(name -> name.split(" \\{", 2)[0]).toList();
    assertTrue(
        names.containsAll(List.of("Convolution", "_backward_Convolution", Lesson.HOSTILE)),
        names.toString());
  }

  @Test
  void chromiumShowsTheReportFromOneFileWithNamesAsText() throws Exception {
    JsonNode seen = read("report", "report.html");
    assertEquals(1, seen.get("requests").size());
    assertEquals(List.of(), texts(seen.get("errors")));
    for (String part :
        List.of(
            "Findings",
            "Time by block",
            "Time by operator",
            "GFLOP/s",
            "Memory on cpu/0",
            Lesson.HOSTILE + ":Sequential.0")) {
      assertTrue(seen.get("text").asText().contains(part), part);
    }
    assertTrue(Collections.disjoint(texts(seen.get("tags")), List.of("script", "img")));
    assertTrue(seen.get("chartHeight").asDouble() > 100);
    assertFalse(seen.get("overflows").asBoolean());
  }
}
