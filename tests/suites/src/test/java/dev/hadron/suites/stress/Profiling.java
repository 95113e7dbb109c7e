package dev.hadron.suites.stress;

import static org.junit.jupiter.api.Assertions.assertFalse;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.hadron.NDArray;
import dev.hadron.profiler.Profiler;
import dev.hadron.profiler.ProfilerOptions;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.random.RandomGenerator;

/** Starts, pauses, dumps and stops the profiler while the other threads work. */
record Profiling(Path folder, Duration length) implements Load {
  @Override
  public void round(RandomGenerator random) throws Exception {
    Path file = folder.resolve("trace.json");
    var options = ProfilerOptions.of().file(file).leaks(random.nextInt(4) == 0).maxEvents(20_000);
    try (var profiler = Profiler.start(options)) {
      NDArray.ones(3).cumsum(0).waitToRead();
      LockSupport.parkNanos(length.toNanos());
      if (random.nextBoolean()) {
        profiler.pause();
        profiler.dump();
        profiler.resume();
      }
      if (random.nextInt(4) == 0) {
        profiler.writeReport(folder.resolve("report.html"));
      }
    }
    assertFalse(new ObjectMapper().readTree(file.toFile()).get("traceEvents").isEmpty());
  }
}
