package dev.hadron.internal.hybrid;

import static java.util.Objects.requireNonNull;

import dev.hadron.internal.dispatch.Dispatcher;
import dev.hadron.internal.dispatch.Value;
import dev.hadron.internal.ir.graph.Graph;
import dev.hadron.internal.memory.Storage;
import dev.hadron.internal.runtime.Tensor;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * A graph takes its inputs as separate, so a write to one would not show in another, as it does
 * eagerly.
 */
final class Aliasing {
  private Aliasing() {}

  static void refuseOverlappingWrites(String name, Graph graph, List<Value> inputs) {
    if (graph.updates().isEmpty()) {
      return;
    }
    List<Tensor> tensors =
        inputs.stream()
            .map(input -> Dispatcher.stored(name, input).borrow(name, tensor -> tensor))
            .toList();
    Map<Storage, List<Tensor>> byStorage =
        tensors.stream().collect(Collectors.groupingBy(Tensor::storage));
    for (Graph.Update update : graph.updates()) {
      Tensor target = tensors.get(update.input());
      if (requireNonNull(byStorage.get(target.storage())).stream()
              .filter(target::mayOverlap)
              .count()
          > 1) {
        throw new IllegalArgumentException(
            name
                + ": a hybridized block writes to an array, "
                + target.type()
                + ", that overlaps another of its arguments or fields. Pass one of them, and take"
                + " views of it in forward.");
      }
    }
  }
}
