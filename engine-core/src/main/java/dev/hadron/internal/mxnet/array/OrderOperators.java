package dev.hadron.internal.mxnet.array;

import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.internal.mxnet.schema.Declaration;
import dev.hadron.internal.mxnet.schema.Family;
import dev.hadron.internal.mxnet.schema.Invocation;
import dev.hadron.internal.ops.array.Ordering;
import dev.hadron.internal.ops.array.Views;
import dev.hadron.internal.ops.index.Positions;
import java.util.List;

/** Sorting. An axis of None stands for the flattened array. */
public final class OrderOperators {
  private record Line(NDArray data, int axis) {
    static Line of(Invocation call) {
      return call.has("axis")
          ? new Line(call.data(), call.axis("axis"))
          : new Line(call.data().flatten(), 0);
    }

    NDArray positions(Invocation call) {
      return Ordering.positions(data, axis, call.flag("is_ascend"));
    }
  }

  private OrderOperators() {}

  public static void declare(Family family) {
    sorter(family, "sort", true)
        .as(
            call -> {
              Line line = Line.of(call);
              return line.data.takeAlongAxis(line.positions(call), line.axis);
            });
    sorter(family, "argsort", true)
        .dtype(DType.FLOAT32)
        .as(call -> asIndices(call, Line.of(call).positions(call)));
    sorter(family, "topk", false)
        .integer("k", 1)
        .choice("ret_typ", "indices", "value", "both", "mask")
        .dtype(DType.FLOAT32)
        .asAll(OrderOperators::topK);
  }

  private static Declaration sorter(Family family, String name, boolean isAscending) {
    return family.define(name, "data").integer("axis", -1).orNone().flag("is_ascend", isAscending);
  }

  private static List<NDArray> topK(Invocation call) {
    Line line = Line.of(call);
    long k = call.integer("k") > 0 ? call.integer("k") : line.data.shape().get(line.axis);
    NDArray positions = Ordering.first(line.data, k, line.axis, call.flag("is_ascend"));
    NDArray values = line.data.takeAlongAxis(positions, line.axis);
    return switch (call.choice("ret_typ")) {
      case "value" -> List.of(values);
      case "indices" -> List.of(asIndices(call, positions));
      case "both" -> List.of(values, asIndices(call, positions));
      default ->
          List.of(
              Views.reshape(
                  call.likeData(Ordering.ranks(line.data, line.axis, call.flag("is_ascend")).lt(k)),
                  call.shape()));
    };
  }

  private static NDArray asIndices(Invocation call, NDArray positions) {
    Line line = Line.of(call);
    return Positions.asExactly(positions, line.data.shape().get(line.axis), call.dtype());
  }
}
