package dev.hadron.benchmarks;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.hadron.Context;
import dev.hadron.Memory;
import dev.hadron.testing.Scoped;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Scoped
class BenchmarksTest {
  private static List<String> errorsOf(String... arguments) {
    var err = new StringWriter();
    assertEquals(1, Benchmarks.commandLine().setErr(new PrintWriter(err, true)).execute(arguments));
    return err.toString().lines().toList();
  }

  @Test
  void aWrongOrMissingDeviceGetsOneLine() {
    assertEquals(
        List.of("error: a device must be cpu, cpu:N, gpu or gpu:N, but it is 'tpu'"),
        errorsOf("--device", "tpu"));
    List<String> missing = errorsOf("--device", "gpu:99");
    assertEquals(1, missing.size(), missing.toString());
    assertTrue(missing.getFirst().startsWith("error: gpu(99) "), missing.toString());
  }

  @Test
  void aBadOptionIsRefusedBeforeAnythingRuns() {
    assertEquals(
        List.of("error: --seconds and --max-warm-up cannot be negative"),
        errorsOf("--seconds", "-1"));
    assertEquals(
        List.of("error: the folder of no/t.json does not exist"),
        errorsOf("--profile", "no/t.json"));
  }

  @Test
  @Tag("slow")
  void aWorkloadThatFailsDoesNotStopTheNext() {
    Memory.setBudget(Context.cpu(9), 1024); // no other test uses this device
    assertEquals(
        "error: these workloads failed: [mlp-train, lenet-train]",
        errorsOf("--device", "cpu:9", "mlp-train", "lenet-train").getLast());
  }
}
