package dev.hadron.suites.gpu;

import static dev.hadron.suites.gpu.BothDevices.assertAgree;
import static dev.hadron.suites.gpu.BothDevices.implementations;
import static dev.hadron.suites.gpu.BothDevices.normal;
import static dev.hadron.suites.gpu.BothDevices.withGradients;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.hadron.Autograd;
import dev.hadron.Context;
import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.Operators;
import dev.hadron.Shape;
import dev.hadron.ops.Nn;
import dev.hadron.ops.SlidingWindow;
import dev.hadron.suites.support.RandomArrays;
import dev.hadron.testing.Tolerance;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Each of cuDNN's paths is taken, and gives the CPU's values and gradients. */
@OnCuda
@Tag("slow")
class CudnnPathsTest {
  private static void assertTakes(
      String implementations,
      RandomGenerator random,
      Function<List<NDArray>, List<NDArray>> function,
      NDArray... inputs) {
    Set<String> used =
        implementations(
            () ->
                assertAgree(
                    random, Tolerance.of(inputs[0].dtype()), withGradients(function), inputs));
    assertEquals(
        List.of(implementations.split(" ")),
        used.stream()
            .filter(name -> name.startsWith("cudnn:"))
            .map(name -> name.substring("cudnn:".length()))
            .toList());
  }

  private static int[] sizes(RandomGenerator random, int rank, int from, int bound) {
    return random.ints(rank, from, bound).toArray();
  }

  private static NDArray whole(
      RandomGenerator random, DType dtype, long first, long second, int[] rest) {
    return RandomArrays.wholeNumbers(
        random,
        Shape.of(
            LongStream.concat(LongStream.of(first, second), IntStream.of(rest).asLongStream())
                .toArray()),
        dtype);
  }

  @ParameterizedTest
  @EnumSource(names = {"FLOAT32", "FLOAT64", "FLOAT16"})
  void convolutionsAndTheirTransposes(DType dtype, RandomGenerator random) {
    for (int rank = 1; rank <= 3; rank++) {
      int[] taps = sizes(random, rank, 2, 4);
      SlidingWindow window =
          SlidingWindow.of(taps)
              .stride(sizes(random, rank, 1, 3))
              .dilation(sizes(random, rank, 1, 3))
              .padding(sizes(random, rank, 0, 2));
      NDArray x = whole(random, dtype, 2, 4, sizes(random, rank, 5, 8)).mul(0.25);
      String passes = "convolution convolution-data convolution-weight";
      assertTakes(
          passes,
          random,
          in -> List.of(Nn.convolution(in.get(0), in.get(1), in.get(2), window)),
          x,
          whole(random, dtype, 6, rank == 2 ? 2 : 4, taps).mul(0.25),
          normal(dtype, 6).round());
      assertTakes(
          passes,
          random,
          in -> List.of(Nn.transposedConvolution(in.get(0), in.get(1), null, window)),
          x,
          whole(random, dtype, 4, 3, taps).mul(0.25));
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"FLOAT32", "FLOAT16"})
  void poolsWithTies(DType dtype, RandomGenerator random) {
    for (int rank = 1; rank <= 3; rank++) {
      SlidingWindow window =
          SlidingWindow.of(sizes(random, rank, 2, 4))
              .stride(sizes(random, rank, 1, 3))
              .padding(sizes(random, rank, 0, 2));
      NDArray x = whole(random, dtype, 2, 3, sizes(random, rank, 4, 7));
      assertTakes(
          "pooling pooling-gradient", random, in -> List.of(Nn.maxPool(in.getFirst(), window)), x);
      assertTakes(
          "pooling pooling-gradient",
          random,
          in -> List.of(Nn.averagePool(in.getFirst(), window)),
          x);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"FLOAT32", "FLOAT64", "FLOAT16"})
  void aWindowWithNoFiniteNumberGivesTheLowestOne(DType dtype, RandomGenerator random) {
    for (double value : new double[] {Double.NEGATIVE_INFINITY, Double.NaN}) {
      assertAgree(
          random,
          Tolerance.EXACT,
          in -> List.of(Nn.maxPool(in.getFirst(), SlidingWindow.of(2, 2))),
          NDArray.full(Shape.of(1, 2, 2, 2), value, dtype, Context.cpu()));
    }
  }

  /** The running variance is the biased one, and moves by 1 - momentum. */
  @ParameterizedTest
  @EnumSource(names = {"FLOAT32", "FLOAT64"})
  void batchNormalizationWithItsRunningStatistics(DType dtype, RandomGenerator random) {
    for (long[] shape : new long[][] {{5, 3}, {2, 3, 4}, {2, 3, 4, 5}, {2, 3, 2, 3, 2}}) {
      assertTakes(
          "batch-norm batch-norm-gradient",
          random,
          in -> {
            NDArray mean = in.get(1).onesLike();
            NDArray variance = in.get(1).onesLike();
            NDArray y = Nn.batchNorm(in.get(0), in.get(1), in.get(2), mean, variance, 0.7, 1e-3);
            return List.of(y, in.get(1).mul(mean), in.get(2).mul(variance));
          },
          normal(dtype, shape).add(2),
          normal(dtype, 3),
          normal(dtype, 3));
    }
  }

  @Test
  void softmaxAcrossChannels(RandomGenerator random) {
    assertTakes(
        "softmax softmax-gradient",
        random,
        in -> List.of(in.getFirst().softmax(1), in.getFirst().logSoftmax(0)),
        normal(DType.FLOAT32, 3, 4, 5));
  }

  @ParameterizedTest
  @CsvSource({"rnn_relu, 1", "rnn_tanh, 1", "gru, 3", "lstm, 4"})
  void recurrentLayersInBothDirections(String mode, int gates, RandomGenerator random) {
    Map<String, String> attributes =
        Map.of(
            "mode",
            mode,
            "state_size",
            "4",
            "num_layers",
            "1",
            "bidirectional",
            "True",
            "state_outputs",
            "True");
    Function<List<NDArray>, List<NDArray>> layer = in -> Operators.invoke("RNN", attributes, in);
    var inputs =
        new ArrayList<>(
            List.of(
                normal(DType.FLOAT32, 6, 2, 3),
                normal(DType.FLOAT32, 2L * gates * 4 * (3 + 4 + 2)).mul(0.3),
                normal(DType.FLOAT32, 2, 2, 4)));
    if (mode.equals("lstm")) {
      inputs.add(normal(DType.FLOAT32, 2, 2, 4));
    }
    NDArray[] all = inputs.toArray(NDArray[]::new);
    assertTakes("rnn rnn-gradient", random, layer, all);
    assertAgree(
        random,
        Tolerance.of(DType.FLOAT32),
        withGradients(
            in -> List.of(Autograd.grad(layer.apply(in).getFirst().square().sum(), in.getFirst()))),
        all);
  }

  /** Each case has a size of its own, since a kernel that has been found is kept. */
  @Tag("emulator")
  @ParameterizedTest
  @CsvSource({"false, false, 5", "true, false, 6", "false, true, 7"})
  void aWeightSpaceInAnotherOrderIsDeclined(
      boolean reversesMatrices, boolean reversesBiases, int size, RandomGenerator random) {
    Map<String, String> attributes =
        Map.of("mode", "gru", "state_size", Integer.toString(size), "num_layers", "1");
    Emulator.reverseGates(reversesMatrices, reversesBiases);
    try {
      Set<String> used =
          implementations(
              () ->
                  assertAgree(
                      random,
                      Tolerance.of(DType.FLOAT64),
                      withGradients(in -> Operators.invoke("RNN", attributes, in)),
                      normal(DType.FLOAT64, 5, 2, 3),
                      normal(DType.FLOAT64, 3L * size * (3 + size + 2)).mul(0.3),
                      normal(DType.FLOAT64, 1, 2, size)));
      assertEquals(
          reversesMatrices || reversesBiases ? 0 : 2,
          used.stream().filter(name -> name.startsWith("cudnn:rnn")).count(),
          used::toString);
    } finally {
      Emulator.reverseGates(false, false);
    }
  }

  @Test
  void aSliceThatStartsAnywhereIsAlignedForTheLibrary(RandomGenerator random) {
    assertTakes(
        "pooling pooling-gradient",
        random,
        in -> List.of(Nn.maxPool(in.getFirst().copy().slice(0, 1, 2), SlidingWindow.of(2, 2))),
        normal(DType.FLOAT32, 2, 1, 3, 3));
  }

  @Test
  void aBatchThatIsTooLargeForCudnnIsPooledByTheDefinition(RandomGenerator random) {
    Set<String> used =
        implementations(
            () ->
                assertAgree(
                    random,
                    Tolerance.of(DType.FLOAT32),
                    in -> List.of(Nn.averagePool(in.getFirst(), SlidingWindow.of(2))),
                    normal(DType.FLOAT32, 65_536, 1, 2)));
    assertEquals(Set.of("cuda:elementwise", "cuda:reduce"), used);
  }

  @Test
  void emptyBatchesAreLeftToTheDefinitions(RandomGenerator random) {
    assertAgree(
        random,
        Tolerance.EXACT,
        withGradients(
            in ->
                List.of(
                    Nn.maxPool(
                        Nn.convolution(in.get(0), in.get(1), null, SlidingWindow.of(2, 2)),
                        SlidingWindow.of(2, 2)))),
        normal(DType.FLOAT32, 0, 2, 4, 4),
        normal(DType.FLOAT32, 3, 2, 2, 2));
  }
}
