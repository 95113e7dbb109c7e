package dev.hadron.internal.mxnet.array;

import static dev.hadron.internal.ops.Refusals.require;
import static dev.hadron.internal.ops.Refusals.requireRank;

import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.internal.ir.Shapes;
import dev.hadron.internal.mxnet.schema.Family;
import dev.hadron.internal.mxnet.schema.Invocation;
import dev.hadron.internal.ops.array.Views;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;

/** Operators that rearrange all of the elements. */
public final class ReshapeOperators {
  private ReshapeOperators() {}

  public static void declare(Family family) {
    family
        .define("Reshape", "data")
        .alias("reshape")
        .sizes("shape", "target_shape")
        .flags("reverse", "keep_highest")
        .as(ReshapeOperators::reshape);
    family
        .define("reshape_like", "lhs", "rhs")
        .integer("lhs_begin")
        .optional()
        .integer("lhs_end")
        .optional()
        .integer("rhs_begin")
        .optional()
        .integer("rhs_end")
        .optional()
        .as(ReshapeOperators::reshapeLike);
    family
        .define("Flatten", "data")
        .alias("flatten")
        .as(
            call ->
                call.data().reshape(call.shape().get(0), Shapes.with(call.shape(), 0, 1).size()));
    family
        .define("expand_dims", "data")
        .integer("axis")
        .as(call -> call.data().expandDims(call.integer("axis")));
    family.define("squeeze", "data").ints("axis").as(ReshapeOperators::squeeze);
    family
        .define("transpose", "data")
        .ints("axes")
        .as(
            call ->
                call.ints("axes").isEmpty()
                    ? call.data().transpose()
                    : Views.permute(call.data(), call.axes("axes")));
    family
        .define("SwapAxis", "data")
        .alias("swapaxes")
        .integer("dim1", 0)
        .integer("dim2", 0)
        .as(call -> call.data().swapAxes(call.axis("dim1"), call.axis("dim2")));
    family
        .define("reverse", "data")
        .alias("flip")
        .ints("axis")
        .required()
        .as(ReshapeOperators::reverse);
    family
        .define("depth_to_space", "data")
        .integer("block_size")
        .as(ReshapeOperators::depthToSpace);
    family
        .define("space_to_depth", "data")
        .integer("block_size")
        .as(ReshapeOperators::spaceToDepth);
  }

  private static NDArray reshape(Invocation call) {
    List<Long> old = Shapes.sizes(call.shape());
    List<Long> codes = call.sizes("shape");
    List<Long> sizes;
    if (codes.isEmpty()) {
      // The oldest form, in which 0 is the size to infer.
      sizes =
          new ArrayList<>(
              call.sizes("target_shape").stream().map(size -> size == 0 ? -1 : size).toList());
      require(!sizes.isEmpty(), "shape or target_shape is required");
      if (call.flag("keep_highest")) {
        sizes.set(0, call.shape().get(0));
      }
    } else {
      sizes =
          call.flag("reverse")
              ? decode(codes.reversed(), old.reversed()).reversed()
              : decode(codes, old);
    }
    return call.data().reshape(sizes.stream().mapToLong(Long::longValue).toArray());
  }

  /**
   * 0 copies a size, -2 copies all that are left, -3 merges two, and -4 splits one into the next
   * two codes.
   */
  private static List<Long> decode(List<Long> codes, List<Long> old) {
    var sizes = new ArrayList<Long>();
    var unread = new ArrayDeque<>(old);
    var pending = new ArrayDeque<>(codes);
    while (!pending.isEmpty()) {
      long code = pending.removeFirst();
      require(
          unread.size() >= (code == -3 ? 2 : code == 0 || code == -4 ? 1 : 0),
          "the code %d in %s has no axis left to work on",
          code,
          codes);
      if (code == 0) {
        sizes.add(unread.removeFirst());
      } else if (code == -2) {
        sizes.addAll(unread);
        unread.clear();
      } else if (code == -3) {
        sizes.add(unread.removeFirst() * unread.removeFirst());
      } else if (code == -4) {
        require(pending.size() >= 2, "two sizes must follow the code -4 in %s", codes);
        sizes.addAll(factors(unread.removeFirst(), pending.removeFirst(), pending.removeFirst()));
      } else {
        sizes.add(code);
        unread.pollFirst();
      }
    }
    return sizes;
  }

  private static List<Long> factors(long size, long first, long second) {
    long outer = first == -1 && second > 0 ? size / second : first;
    long inner = second == -1 && first > 0 ? size / first : second;
    require(
        outer >= 0 && inner >= 0 && Math.multiplyExact(outer, inner) == size,
        "an axis of %d does not split into %d and %d",
        size,
        first,
        second);
    return List.of(outer, inner);
  }

  private static NDArray reshapeLike(Invocation call) {
    List<Integer> replaced = axisRange(call, "lhs", call.shape());
    List<Integer> taken = axisRange(call, "rhs", call.input(1).shape());
    return Views.replaceAxes(
        call.data(),
        replaced.getFirst(),
        replaced.getLast() + 1,
        Shapes.select(call.input(1).shape(), taken).toArray());
  }

  private static List<Integer> axisRange(Invocation call, String side, Shape shape) {
    int begin = call.has(side + "_begin") ? call.integer(side + "_begin") : 0;
    int end = call.has(side + "_end") ? call.integer(side + "_end") : shape.rank();
    int from = begin < 0 ? begin + shape.rank() : begin;
    int to = end < 0 ? end + shape.rank() : end;
    require(
        from >= 0 && from < to && to <= shape.rank(),
        "%s has no axes from %d up to %d",
        shape,
        begin,
        end);
    return Shapes.range(from, to);
  }

  private static NDArray squeeze(Invocation call) {
    Shape shape = call.shape();
    List<Integer> ones =
        Shapes.range(0, shape.rank()).stream().filter(axis -> shape.get(axis) == 1).toList();
    List<Integer> axes = call.ints("axis").isEmpty() ? ones : call.axes("axis");
    require(ones.containsAll(axes), "only axes of size 1 can be squeezed");
    return Views.reshape(call.data(), Shapes.without(shape, axes));
  }

  private static NDArray reverse(Invocation call) {
    NDArray reversed = call.data();
    for (int axis : call.axes("axis")) {
      reversed = reversed.flip(axis);
    }
    return reversed;
  }

  private static NDArray depthToSpace(Invocation call) {
    requireRank("the data", call.data(), 4);
    long block = call.positive("block_size");
    long[] sizes = call.shape().toArray();
    require(
        sizes[1] % (block * block) == 0, "the channels must divide by the square of block_size");
    long channels = sizes[1] / (block * block);
    return call.data()
        .reshape(sizes[0], block, block, channels, sizes[2], sizes[3])
        .permute(0, 3, 4, 1, 5, 2)
        .reshape(sizes[0], channels, sizes[2] * block, sizes[3] * block);
  }

  private static NDArray spaceToDepth(Invocation call) {
    requireRank("the data", call.data(), 4);
    long block = call.positive("block_size");
    long[] sizes = call.shape().toArray();
    require(
        sizes[2] % block == 0 && sizes[3] % block == 0,
        "the height and the width must divide by block_size");
    return Views.merge(
        call.data()
            .reshape(sizes[0], sizes[1], sizes[2] / block, block, sizes[3] / block, block)
            .permute(0, 3, 5, 1, 2, 4),
        1,
        4);
  }
}
