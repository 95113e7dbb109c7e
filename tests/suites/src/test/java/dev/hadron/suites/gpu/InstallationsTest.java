package dev.hadron.suites.gpu;

import static dev.hadron.suites.gpu.BothDevices.gpu;
import static dev.hadron.suites.gpu.BothDevices.implementations;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.hadron.Autograd;
import dev.hadron.Context;
import dev.hadron.DType;
import dev.hadron.Hadron;
import dev.hadron.HadronException;
import dev.hadron.NDArray;
import dev.hadron.Operators;
import dev.hadron.Shape;
import dev.hadron.ops.Nn;
import dev.hadron.ops.SlidingWindow;
import dev.hadron.suites.support.Checks;
import dev.hadron.suites.support.OwnJvm;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Machines and settings that differ, each in a JVM of its own. */
@OnCuda
@Tag("emulator")
@Tag("slow")
class InstallationsTest {
  @TempDir Path folder;

  /** Prints what the scenario that it is given finds. */
  static final class Program {
    private Program() {}

    public static void main(String[] scenario) {
      try {
        System.out.println(
            switch (scenario[0]) {
              case "cpu" -> onCpu();
              case "rnn" -> recurrent();
              default -> onGpu();
            });
      } catch (HadronException e) {
        System.out.println(Context.gpuCount() + " GPUs; " + e.getMessage());
      }
    }

    private static String onCpu() {
      double sum = NDArray.ones(200, 200).matmul(NDArray.ones(200, 200)).sum().item();
      return sum
          + " "
          + Hadron.describeCpu()
          + ", CUDA loaded: "
          + assertDoesNotThrow(() -> Files.readString(Path.of("/proc/self/maps")))
              .contains("libcuda");
    }

    private static String recurrent() {
      List<NDArray> inputs =
          Stream.of(NDArray.ones(4, 1, 1), NDArray.ones(4), NDArray.ones(1, 1, 1))
              .map(input -> input.to(gpu()))
              .toList();
      Map<String, String> attributes =
          Map.of("mode", "rnn_relu", "state_size", "1", "num_layers", "1");
      double sum = Operators.invoke("RNN", attributes, inputs).getFirst().sum().item();
      return "sum " + sum + ", cuDNN " + (Emulator.calls("cudnnRNNForward") > 0);
    }

    private static String onGpu() {
      NDArray x = NDArray.full(Shape.of(1, 1, 20, 1), 1 + 0x1p-12, DType.FLOAT32, gpu());
      x.attachGrad();
      Set<String> used =
          implementations(
              () ->
                  Autograd.record(
                          () ->
                              Nn.convolution(x, x, null, SlidingWindow.of(20, 1))
                                  .flatten()
                                  .take(NDArray.zeros(20).to(gpu()), 0))
                      .backward());
      boolean isRounded = x.get(0, 0).transpose().matmul(x.get(0, 0)).item() == 20;
      boolean isConvolutionRounded =
          Nn.convolution(x, x, null, SlidingWindow.of(20, 1)).item() == 20;
      double doubles =
          x.asType(DType.FLOAT64)
              .floor()
              .get(0, 0)
              .transpose()
              .matmul(x.asType(DType.FLOAT64).floor().get(0, 0))
              .item();
      return Hadron.describeGpus()
          + "\nrounded "
          + isRounded
          + " "
          + isConvolutionRounded
          + ", float64 "
          + doubles
          + ", varies "
          + (Emulator.calls("non-deterministic") > 0)
          + " "
          + used.contains("cuda:scatter:atomic")
          + ", cuDNN "
          + used.contains("cudnn:convolution-data")
          + ", compiled "
          + (Emulator.calls("nvrtcCompileProgram") > 0);
    }
  }

  private ProcessBuilder command(String scenario, Path libraries, String... options) {
    Stream<String> common =
        Stream.of(
            "-XX:TieredStopAtLevel=1",
            "-Dhadron.test.cuda=true",
            "-Dhadron.backends=jvm",
            "-Dhadron.cuda.path=" + libraries,
            "-Dhadron.cuda.cache=" + folder.resolve("cache"));
    return OwnJvm.of(
        folder,
        Program.class,
        scenario,
        Stream.concat(common, Stream.of(options)).toArray(String[]::new));
  }

  private static Path toolkit(int major) {
    return Emulator.FOLDER.orElseThrow().resolve(Integer.toString(major));
  }

  private static void assertPrints(ProcessBuilder command, String... parts) {
    String output = assertDoesNotThrow(() -> OwnJvm.run(command));
    Stream.of(parts)
        .forEach(
            part -> assertTrue(output.contains(part), () -> "no '" + part + "' in: " + output));
  }

  @Test
  void theSettingsChangeWhatRunsAndTheSecondProcessCompilesNothing() {
    assertPrints(
        command("gpu", toolkit(12)),
        "CUDA 12.6, with NVRTC 12.6, cuBLAS 12.6 and cuDNN 9.",
        "has 2 GPUs",
        "gpu(1): ",
        "sm_90, 4096 MiB",
        "rounded false false, float64 20.0, varies true true, cuDNN true, compiled true");
    assertPrints(
        command("gpu", toolkit(12), "-Dhadron.engine=naive"),
        "rounded false false",
        "compiled false");
    assertPrints(
        command("gpu", toolkit(12), "-Dhadron.cuda.workspace=1", "-Dhadron.deterministic=true"),
        "varies false false, cuDNN false");
    assertPrints(
        command("gpu", toolkit(12), "-Dhadron.cuda.tf32=true", "-Dhadron.deterministic=true"),
        "rounded true true, float64 20.0, varies false false, cuDNN true");
  }

  @Test
  void deterministicModeKeepsRecurrentLayersFromCudnn() {
    // Each step adds 3 to the state: 4 + 7 + 10 + 13.
    assertPrints(command("rnn", toolkit(12)), "sum 34.0, cuDNN true");
    assertPrints(
        command("rnn", toolkit(12), "-Dhadron.deterministic=true"), "sum 34.0, cuDNN false");
  }

  @Test
  void cuda13IsCalledThroughFfm() {
    assertPrints(
        command("gpu", toolkit(13)),
        "NVRTC 13.0, cuBLAS 13.0",
        "rounded false false, float64 20.0");
  }

  @Test
  void withNoGpuTheMessageSaysSo() {
    ProcessBuilder command = command("gpu", toolkit(12));
    command.environment().put("HADRON_EMULATED_GPUS", "0");
    assertPrints(command, "0 GPUs; gpu(0) is not available. The NVIDIA driver sees no GPU");
  }

  @Test
  void oneMessageNamesEveryMissingLibrary() throws IOException {
    for (String file : List.of("libcuda.so.1", "libnvrtc.so.12", "libcudnn.so.9")) {
      Files.copy(toolkit(12).resolve(file), folder.resolve(file));
    }
    Files.writeString(folder.resolve("libcublas.so.13"), "too new for the driver");
    assertPrints(
        command("gpu", folder),
        "0 GPUs; gpu(0) is not available. cuBLAS (libcublas.so.12) and cuDNN 9"
            + " (libcudnn_graph.so.9) could not be loaded from ["
            + folder,
        "-Dhadron.cuda.path");
  }

  @Test
  void aNativeLibraryThatWasLeftHalfUnpackedIsReplaced() throws IOException {
    String name = "libJCudaDriver-12.6.0-linux-x86_64.so";
    try (InputStream whole = getClass().getResourceAsStream("/lib/" + name)) {
      Files.write(folder.resolve(name), whole.readNBytes(10_000));
    }
    assertPrints(command("gpu", toolkit(12), "-Djava.io.tmpdir=" + folder), "has 2 GPUs");
  }

  @Test
  void aProgramForTheCpuLoadsNothing() {
    assertPrints(command("cpu", toolkit(12)), "8000000.0 JVM kernels", "CUDA loaded: false");
  }

  @Test
  void aGpuBeyondTheLastIsRefusedWithTheList() {
    Checks.assertRefused(
        HadronException.class, () -> Context.gpu(2), "gpu(2) is not available", "has 2 GPUs");
  }
}
