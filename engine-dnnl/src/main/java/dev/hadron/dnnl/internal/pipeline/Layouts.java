package dev.hadron.dnnl.internal.pipeline;

import dev.hadron.internal.backend.Signature;
import dev.hadron.internal.ir.Layout;
import dev.hadron.internal.ir.Shapes;
import dev.hadron.internal.ir.TensorType;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The layouts that oneDNN is fast on. On plain NCHW data it falls back to reference code. */
public final class Layouts {
  private Layouts() {}

  static List<Integer> channelsLastOrder(int rank) {
    return Stream.of(List.of(0), Shapes.range(2, rank), List.of(1)).flatMap(List::stream).toList();
  }

  /**
   * Returns the request with activations channels-last. Vectors and the given weights are
   * contiguous.
   */
  public static Signature channelsLast(
      Signature request, Set<Integer> weightInputs, Set<Integer> weightOutputs) {
    return new Signature(
        request.op(),
        choose(request.inputs(), weightInputs),
        choose(request.outputs(), weightOutputs));
  }

  public static Signature channelsLast(Signature request) {
    return channelsLast(request, Set.of(), Set.of());
  }

  private static List<Layout> choose(List<Layout> operands, Set<Integer> weights) {
    return IntStream.range(0, operands.size())
        .mapToObj(
            position -> {
              TensorType type = operands.get(position).type();
              return type.rank() < 2 || weights.contains(position)
                  ? Layout.contiguous(type)
                  : Layout.dense(type, channelsLastOrder(type.rank()));
            })
        .toList();
  }
}
