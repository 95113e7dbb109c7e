package dev.hadron.internal.mxnet.array;

import static dev.hadron.internal.ops.Refusals.require;

import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.internal.ir.Shapes;
import dev.hadron.internal.mxnet.schema.Family;
import dev.hadron.internal.mxnet.schema.Invocation;
import dev.hadron.internal.ops.array.Assembly;
import java.util.List;
import java.util.stream.IntStream;

/** Operators that make an array larger by repeating its elements, or by padding. */
public final class RepeatOperators {
  private RepeatOperators() {}

  public static void declare(Family family) {
    family
        .define("tile", "data")
        .sizes("reps")
        .required()
        .as(call -> Assembly.tile(call.data(), call.sizes("reps")));
    family
        .define("repeat", "data")
        .integer("repeats")
        .integer("axis")
        .optional()
        .as(
            call ->
                call.has("axis")
                    ? Assembly.repeat(call.data(), call.integer("repeats"), call.axis("axis"))
                    : Assembly.repeat(call.data().flatten(), call.integer("repeats"), 0));
    family.define("broadcast_to", "data").sizes("shape").as(RepeatOperators::broadcastTo);
    family
        .define("broadcast_axis", "data")
        .alias("broadcast_axes")
        .ints("axis")
        .sizes("size")
        .as(call -> stretch(call, call.axes("axis"), call.sizes("size")));
    family
        .define("broadcast_like", "lhs", "rhs")
        .ints("lhs_axes", "rhs_axes")
        .as(RepeatOperators::broadcastLike);
    family
        .define("Pad", "data")
        .alias("pad")
        .choice("mode", "constant", "edge", "reflect")
        .required()
        .ints("pad_width")
        .required()
        .float64("constant_value", 0)
        .as(RepeatOperators::pad);
  }

  /** A size of 0 keeps the data's. */
  private static NDArray broadcastTo(Invocation call) {
    List<Long> sizes = call.sizes("shape");
    require(
        sizes.size() == call.shape().rank(), "shape must have a size for each axis of the data");
    List<Integer> axes =
        Shapes.range(0, sizes.size()).stream().filter(axis -> sizes.get(axis) != 0).toList();
    return stretch(call, axes, axes.stream().map(sizes::get).toList());
  }

  private static NDArray broadcastLike(Invocation call) {
    Shape other = call.input(1).shape();
    if (call.ints("lhs_axes").isEmpty() && call.ints("rhs_axes").isEmpty()) {
      return stretch(call, Shapes.range(0, call.shape().rank()), Shapes.sizes(other));
    }
    return stretch(
        call, call.axes("lhs_axes"), call.ints("rhs_axes").stream().map(other::get).toList());
  }

  private static NDArray stretch(Invocation call, List<Integer> axes, List<Long> sizes) {
    require(
        axes.size() == sizes.size(),
        "there must be a size for each axis, but the axes are %s and the sizes %s",
        axes,
        sizes);
    long[] target = call.shape().toArray();
    IntStream.range(0, axes.size()).forEach(i -> target[axes.get(i)] = sizes.get(i));
    return call.data().broadcastTo(target);
  }

  private static NDArray pad(Invocation call) {
    List<Integer> widths = call.ints("pad_width", 2 * call.shape().rank());
    NDArray padded = call.data();
    for (int axis = 0; axis < call.shape().rank(); axis++) {
      int before = widths.get(2 * axis);
      int after = widths.get(2 * axis + 1);
      padded =
          switch (before == 0 && after == 0 ? "constant" : call.choice("mode")) {
            case "edge" -> Assembly.padWithEdge(padded, axis, before, after);
            case "reflect" -> Assembly.padWithReflection(padded, axis, before, after);
            default -> Assembly.pad(padded, axis, before, after, call.number("constant_value"));
          };
    }
    return padded;
  }
}
