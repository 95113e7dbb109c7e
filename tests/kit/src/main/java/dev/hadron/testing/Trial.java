package dev.hadron.testing;

import dev.hadron.Autograd;
import dev.hadron.NDArray;
import dev.hadron.internal.dispatch.Modes;
import dev.hadron.internal.dispatch.RandomKeys;
import dev.hadron.ops.Sampling;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A function with its inputs and a seed, so that every run draws the same numbers. It is run while
 * recording.
 */
record Trial(UnaryOperator<List<NDArray>> function, List<NDArray> inputs, long seed) {
  /**
   * What one run gave.
   *
   * @param weights random numbers for each output
   * @param gradients of the weighted sum of the outputs, by the position of each floating-point
   *     input
   */
  record Outcome(
      List<NDArray> outputs, List<NDArray> weights, SortedMap<Integer, NDArray> gradients) {}

  Trial with(UnaryOperator<List<NDArray>> other) {
    return new Trial(other, inputs, seed);
  }

  Outcome run() {
    List<NDArray> variables = track(inputs);
    List<NDArray> outputs = evaluate(variables);
    List<NDArray> weights =
        RandomKeys.withSeed(
            ~seed,
            () ->
                outputs.stream()
                    .map(output -> Sampling.normal(0, 1, output.shape()).asType(output.dtype()))
                    .toList());
    // Not recorded, as in training, so that back ends run their own backward kernels.
    try (var _ = Autograd.pause()) {
      return new Outcome(outputs, weights, gradients(variables, outputs, weights));
    }
  }

  /** Returns the outputs of a call that is not recorded. */
  List<NDArray> infer() {
    return Modes.current().withRecording(false, () -> evaluate(inputs));
  }

  List<NDArray> evaluate(List<NDArray> variables) {
    return RandomKeys.withSeed(seed, () -> function.apply(variables));
  }

  /**
   * Returns the trial of the gradients, as a function of the inputs and then of the outputs'
   * gradients.
   */
  Trial ofGradients() {
    int count = inputs.size();
    List<NDArray> both = Stream.concat(inputs.stream(), run().weights.stream()).toList();
    return new Trial(
        all ->
            List.copyOf(
                gradients(
                        all.subList(0, count),
                        function.apply(all.subList(0, count)),
                        all.subList(count, all.size()))
                    .values()),
        both,
        seed + 1);
  }

  /** Views, which keep the strides and leave the caller's own gradients alone. */
  static List<NDArray> track(List<NDArray> arrays) {
    List<NDArray> views = arrays.stream().map(NDArray::detach).toList();
    views.stream().filter(view -> view.dtype().isFloating()).forEach(NDArray::attachGrad);
    return views;
  }

  private static SortedMap<Integer, NDArray> gradients(
      List<NDArray> variables, List<NDArray> outputs, List<NDArray> weights) {
    List<Integer> positions =
        IntStream.range(0, variables.size())
            .filter(i -> variables.get(i).dtype().isFloating())
            .boxed()
            .toList();
    List<NDArray> floating = positions.stream().map(variables::get).toList();
    var gradients = new TreeMap<Integer, NDArray>();
    if (!floating.isEmpty()) {
      // One more head, with no weight, gives zeros for a function that records nothing.
      List<NDArray> heads =
          Stream.concat(outputs.stream(), Stream.of(floating.getFirst())).toList();
      List<NDArray> found =
          Autograd.grad(
              heads,
              Stream.concat(weights.stream(), Stream.of(floating.getFirst().zerosLike())).toList(),
              floating);
      IntStream.range(0, found.size()).forEach(i -> gradients.put(positions.get(i), found.get(i)));
    }
    return gradients;
  }
}
