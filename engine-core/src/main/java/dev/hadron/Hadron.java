package dev.hadron;

import dev.hadron.engine.Engine;
import dev.hadron.internal.backend.Backend;
import dev.hadron.internal.backend.Backends;
import dev.hadron.internal.base.Gpus;
import dev.hadron.internal.base.Settings;
import dev.hadron.internal.base.Warnings;
import dev.hadron.internal.jvm.CpuDevice;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Facts about this installation. */
public final class Hadron {
  private Hadron() {}

  /** Prints {@link #describe()}. */
  public static void main(String[] args) {
    System.out.println(describe());
  }

  /**
   * Returns what a bug report needs: the versions, the back ends that load or why they do not, the
   * threads, the memory budget and the settings. Its form may change.
   */
  public static String describe() {
    var report = new StringJoiner("\n");
    report.add(line("Hadron", Hadron::version));
    report.add(
        line("JDK", () -> Runtime.version() + ", " + properties("java.vendor", "java.vm.name")));
    report.add(
        line(
            "System",
            () ->
                properties("os.name", "os.version", "os.arch")
                    + ", "
                    + Runtime.getRuntime().availableProcessors()
                    + " processors"));
    report.add(line("Back ends", Hadron::backends));
    report.add(line("CPU", Hadron::describeCpu));
    report.add(line("GPU", Hadron::describeGpus));
    report.add(line("Engine", () -> Engine.get().isNaive() ? "naive" : "threaded"));
    report.add(line("Memory", Hadron::memory));
    report.add(
        line(
            "Native access",
            () ->
                Hadron.class.getModule().isNativeAccessEnabled()
                    ? "enabled"
                    : "not enabled. Start Java with --enable-native-access."));
    Settings.given()
        .forEach(key -> report.add(line("Setting", () -> key + "=" + System.getProperty(key))));
    Warnings.first().forEach(warning -> report.add(line("Warning", () -> warning)));
    return report.toString();
  }

  /**
   * Says, for people, which kernels run on the CPU and on how many threads. It loads the back ends.
   * Its form may change.
   */
  public static String describeCpu() {
    return CpuDevice.describe();
  }

  /**
   * Says, for people, which GPUs, driver and libraries were found; or else what is missing, and
   * what to install. Its form may change.
   */
  public static String describeGpus() {
    return Gpus.FOUND.get().describe();
  }

  /** A bad setting must not end the report that would show it. */
  private static String line(String topic, Supplier<String> fact) {
    try {
      return topic + ": " + fact.get();
    } catch (IllegalArgumentException | HadronException e) {
      return topic + ": " + e.getMessage();
    }
  }

  private static String properties(String... keys) {
    return Stream.of(keys).map(System::getProperty).collect(Collectors.joining(" "));
  }

  /** The build writes it into a resource, which also survives in a merged jar. */
  private static String version() {
    try (InputStream text = Hadron.class.getResourceAsStream("version.txt")) {
      return text == null
          ? "of an unknown version"
          : new String(text.readAllBytes(), StandardCharsets.UTF_8).strip();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String backends() {
    List<String> names = Backends.found().stream().map(Backend::name).toList();
    return Stream.concat(Stream.of(Backends.PORTABLE), names.stream())
            .collect(Collectors.joining(", "))
        + (names.contains("dnnl") ? "" : ". For oneDNN, add the artifact dev.hadron:engine-dnnl.");
  }

  private static String memory() {
    return "a budget of "
        + (Memory.stats(Context.cpu()).budgetBytes() >> 20)
        + " MiB, beside a heap of at most "
        + (Runtime.getRuntime().maxMemory() >> 20)
        + " MiB";
  }
}
