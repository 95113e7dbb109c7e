package dev.hadron.dnnl.internal;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.hadron.Autograd;
import dev.hadron.NDArray;
import dev.hadron.NDArrays;
import dev.hadron.Shape;
import dev.hadron.dnnl.internal.pipeline.Library;
import dev.hadron.engine.Engine;
import dev.hadron.engine.event.EngineListener;
import dev.hadron.ops.Sampling;
import dev.hadron.testing.Setup;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** Compares oneDNN with the portable kernels, and notes which implementations ran. */
abstract class AgainstDefinition {
  private final Map<String, Set<String>> implementations = new ConcurrentHashMap<>();

  private final EngineListener listener =
      activity -> {
        String implementation = activity.details().getOrDefault("implementation", "");
        if (implementation.startsWith("dnnl:")) {
          implementations
              .computeIfAbsent(activity.details().get("kernel"), _ -> ConcurrentHashMap.newKeySet())
              .add(implementation);
        }
        return null;
      };

  @BeforeEach
  void listen() {
    assumeTrue(
        Library.get().isPresent() || Boolean.getBoolean("hadron.test.requireAll"),
        "oneDNN does not load here");
    Engine.get().addListener(listener);
  }

  @AfterEach
  void stopListening() {
    Engine.get().removeListener(listener);
  }

  Set<String> ranOnOneDnn() {
    return implementations.keySet();
  }

  /** Asserts that a kernel has run on oneDNN, and always with a name of this pattern. */
  void assertRan(String kernel, String pattern) {
    Set<String> names = implementations.getOrDefault(kernel, Set.of());
    assertTrue(
        !names.isEmpty()
            && names.stream()
                .allMatch(name -> name.matches("dnnl:" + pattern) && !name.contains("ref")),
        kernel + " in " + implementations);
  }

  static NDArray normal(Shape shape) {
    return Sampling.normal(0, 1, shape);
  }

  /** Returns a view with the same elements, whose last axis has gaps and runs backwards. */
  static NDArray strided(NDArray x) {
    return NDArrays.stack(List.of(x, x), -1).flip(-2).copy().flip(-2).slice(-1, 1, 2).squeeze(-1);
  }

  /** Compares the outputs, and the inputs' gradients. */
  static void assertAgrees(
      String label, List<NDArray> inputs, UnaryOperator<List<NDArray>> function) {
    assertAgrees(label, inputs, function, function);
  }

  /** Compares a reference on the portable kernels with a function on oneDNN. */
  static void assertAgrees(
      String label,
      List<NDArray> inputs,
      UnaryOperator<List<NDArray>> reference,
      UnaryOperator<List<NDArray>> function) {
    inputs.forEach(NDArray::attachGrad);
    var heads = new ArrayList<NDArray>();
    List<float[]> expected = Setup.of("jvm").call(() -> pass(reference, inputs, heads));
    List<float[]> actual = Setup.of("dnnl").call(() -> pass(function, inputs, heads));
    for (int i = 0; i < expected.size(); i++) {
      float[] values = expected.get(i);
      double scale =
          IntStream.range(0, values.length)
              .mapToDouble(each -> Math.abs(values[each]))
              .filter(Double::isFinite)
              .reduce(1, Math::max);
      assertArrayEquals(
          values,
          actual.get(i),
          2e-5f * (float) scale,
          "result " + i + " of " + label + " on " + inputs.stream().map(NDArray::shape).toList());
    }
  }

  /** The first pass draws the head gradients. */
  private static List<float[]> pass(
      UnaryOperator<List<NDArray>> function, List<NDArray> inputs, List<NDArray> heads) {
    List<NDArray> outputs = Autograd.record(() -> function.apply(inputs));
    outputs.stream()
        .skip(heads.size())
        .map(output -> normal(output.shape()))
        .toList()
        .forEach(heads::add);
    Autograd.backward(outputs, heads);
    return Stream.concat(outputs.stream(), inputs.stream().map(NDArray::grad))
        .map(NDArray::toFloatArray)
        .toList();
  }

  /** Returns the gradients of a function's squared first output, to be differentiated again. */
  static UnaryOperator<List<NDArray>> gradientOf(UnaryOperator<List<NDArray>> function) {
    return inputs ->
        Autograd.grad(List.of(function.apply(inputs).getFirst().square().sum()), List.of(), inputs);
  }
}
