package dev.hadron.suites.profiler;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.hadron.profiler.Profiler;
import dev.hadron.profiler.ProfilerOptions;
import dev.hadron.suites.support.OwnJvm;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.management.ObjectName;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What only a process of its own can show. */
@Tag("project")
@Tag("slow")
class ProcessTest {
  @TempDir Path folder;

  /** The programs. */
  public static final class Program {
    private Program() {}

    public static void main(String[] args) throws Exception {
      var lesson = new Lesson(true);
      switch (args[0]) {
        case "unchanged" -> lesson.steps(3);
        case "gauges" ->
            System.out.println(
                "beans "
                    + ManagementFactory.getPlatformMBeanServer()
                        .queryNames(new ObjectName("dev.hadron:*"), null)
                        .size());
        case "endless" -> {
          Path file = Path.of("trace.json");
          var _ = Profiler.start(ProfilerOptions.of().file(file).dumpEvery(Duration.ofMillis(1)));
          while (true) {
            lesson.step();
            if (Files.exists(file) && Files.size(file) > 200_000) {
              System.out.println("dumped");
            }
          }
        }
        default -> {
          Profiler profiler =
              Profiler.start(
                  ProfilerOptions.of().file(Path.of("trace.json")).dumpEvery(Duration.ofMillis(1)));
          lesson.step();
          profiler.dump();
          lesson.steps(100);
          System.out.println(assertThrows(UncheckedIOException.class, profiler::stop).getMessage());
          System.out.println("still training: " + Double.isFinite(lesson.step()));
        }
      }
    }
  }

  private ProcessBuilder command(String program, String... options) {
    return OwnJvm.of(
        folder,
        Program.class,
        program,
        Stream.concat(
                Stream.of("-Dhadron.backends=jvm", "-XX:TieredStopAtLevel=1"), Stream.of(options))
            .toArray(String[]::new));
  }

  @Test
  void propertiesProfileAnUnchangedProgramFromItsFirstOperatorToItsLast() throws Exception {
    OwnJvm.run(
        command("unchanged", "-Dhadron.profile=Trace.json", "-Dhadron.profile.report=Report.html"));
    List<String> operators = Trace.read(folder.resolve("Trace.json")).names("operator");
    assertEquals(3, Collections.frequency(operators, "Trainer.step"));
    assertTrue(operators.contains("normal"), operators.toString());
    assertTrue(
        Files.readString(folder.resolve("Report.html")).contains("parameter:Sequential.3.weight"));
  }

  @Test
  void aBadPropertyIsReportedAndTheProgramGoesOn() throws Exception {
    String output =
        OwnJvm.run(
            command(
                "gauges",
                "-Dhadron.profile=missing/trace.json",
                "-Dhadron.profile.report=report.html",
                "-Dhadron.monitor=true"));
    assertTrue(Files.exists(folder.resolve("report.html")));
    assertTrue(
        output.contains("missing/trace.json: no such file or folder") && output.contains("beans 2"),
        output);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aContinuousDumpIsWholeAfterTheProcessIsKilledOrInterrupted(boolean forcibly)
      throws Exception {
    Process process = command("endless").start();
    try (var output = process.inputReader()) {
      assertTrue(output.lines().anyMatch("dumped"::equals));
      assertTrue(forcibly ? process.toHandle().destroyForcibly() : process.toHandle().destroy());
      output.transferTo(Writer.nullWriter());
      process.waitFor();
    }
    assertTrue(Trace.read(folder.resolve("trace.json")).names("operator").contains("Trainer.step"));
  }

  /** A limit on a file's size fails a write half-way, as a full disk does. */
  @Test
  @EnabledOnOs(OS.LINUX)
  void aFullDiskFailsTheProfilersCallAndLeavesTheLastDump() throws Exception {
    ProcessBuilder limited = command("fills");
    limited.command().addAll(0, List.of("bash", "-c", "ulimit -f 300 && exec \"$@\"", "bash"));
    String output = OwnJvm.run(limited);
    assertTrue(
        output.matches("(?s).*\ncannot write .*trace.json: .*still training: true.*"), output);
    assertTrue(Trace.read(folder.resolve("trace.json")).names("operator").contains("Trainer.step"));
    try (Stream<Path> files = Files.list(folder)) {
      assertEquals(1, files.count());
    }
  }

  /**
   * An event cannot be made, nor the engine's one clock be read, before its class is initialized.
   */
  @Test
  void whileItIsOffNoEventIsMadeAndNoClockIsRead() throws Exception {
    Pattern event = Pattern.compile("Initializing 'dev/hadron/internal/engine/event/(\\w+)");
    Function<String, Set<String>> events =
        log ->
            event.matcher(log).results().map(match -> match.group(1)).collect(Collectors.toSet());
    assertEquals(Set.of(), events.apply(OwnJvm.run(command("unchanged", "-Xlog:class+init"))));
    assertEquals(
        Set.of("ApiCall", "TaskRun", "KernelRun", "Outline"),
        events.apply(
            OwnJvm.run(command("unchanged", "-Xlog:class+init", "-Dhadron.profile=trace.json"))));
  }
}
