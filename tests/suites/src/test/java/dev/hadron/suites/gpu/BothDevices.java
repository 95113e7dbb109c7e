package dev.hadron.suites.gpu;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.hadron.Autograd;
import dev.hadron.Context;
import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.Scope;
import dev.hadron.Shape;
import dev.hadron.engine.event.Activity;
import dev.hadron.ops.Sampling;
import dev.hadron.suites.support.Functions;
import dev.hadron.suites.support.RandomArrays;
import dev.hadron.testing.ArrayAssertions;
import dev.hadron.testing.Tolerance;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Runs a function on the CPU and on the GPU, and compares. */
final class BothDevices {
  private BothDevices() {}

  static Context gpu() {
    return Context.gpu(0);
  }

  /** On the GPU the inputs have random strides. */
  static void assertAgree(
      RandomGenerator random,
      Tolerance tolerance,
      Function<List<NDArray>, List<NDArray>> function,
      NDArray... inputs) {
    try (var _ = Scope.open()) {
      List<NDArray> expected = function.apply(Stream.of(inputs).map(NDArray::copy).toList());
      List<NDArray> found =
          function.apply(
              Stream.of(inputs)
                  .map(input -> RandomArrays.restrided(random, input.to(gpu())))
                  .toList());
      for (int i = 0; i < expected.size(); i++) {
        assertEquals(gpu(), found.get(i).context());
        ArrayAssertions.assertClose(
            expected.get(i),
            found.get(i),
            tolerance,
            "result " + i + " for " + inputs[0].dtype() + " " + inputs[0].shape());
      }
    }
  }

  /**
   * Returns a function that also gives each input's gradient, for a result gradient that varies.
   */
  static Function<List<NDArray>, List<NDArray>> withGradients(
      Function<List<NDArray>, List<NDArray>> function) {
    return inputs -> {
      inputs.forEach(NDArray::attachGrad);
      List<NDArray> results = Autograd.record(() -> function.apply(inputs));
      Autograd.backward(results, results.stream().map(BothDevices::varying).toList());
      return Stream.concat(
              results.stream().map(NDArray::detach), inputs.stream().map(NDArray::grad))
          .toList();
    };
  }

  /** Returns which implementations ran on the GPU, without the numbers of cuDNN's algorithms. */
  static Set<String> implementations(Runnable work) {
    return Functions.activities(Activity.Kind.OPERATOR, work).stream()
        .filter(kernel -> kernel.context().isGpu())
        .map(kernel -> kernel.details().get("implementation").replaceAll(":\\d+$", ""))
        .collect(Collectors.toCollection(TreeSet::new));
  }

  static NDArray normal(DType dtype, long... shape) {
    return Sampling.normal(0, 1, Shape.of(shape), dtype);
  }

  private static NDArray varying(NDArray like) {
    return NDArray.arange(like.shape().size())
        .mod(7)
        .sub(3)
        .div(4)
        .asType(like.dtype())
        .reshape(like.shape().toArray())
        .to(like.context());
  }
}
