package dev.hadron.internal.mxnet.nn;

import static dev.hadron.internal.ops.Refusals.require;
import static dev.hadron.internal.ops.Refusals.requireRank;

import dev.hadron.NDArray;
import dev.hadron.internal.ir.primitive.Window;
import dev.hadron.internal.mxnet.schema.Declaration;
import dev.hadron.internal.mxnet.schema.Invocation;
import dev.hadron.internal.ops.array.Views;
import dev.hadron.internal.ops.nn.Sliding;
import java.util.Collections;
import java.util.List;

/** The attributes of sliding windows. */
final class Windows {
  private Windows() {}

  static Declaration withLayout(Declaration operator) {
    return operator.choice("layout", "NCW", "NCHW", "NCDHW", "NWC", "NHWC", "NDHWC").optional();
  }

  static Sliding of(Invocation call) {
    List<Integer> kernel = call.ints("kernel");
    require(!kernel.isEmpty(), "kernel must have a size for each spatial axis");
    return new Sliding(
        new Window(kernel, perAxis(call, "stride", 1), perAxis(call, "dilate", 1)),
        perAxis(call, "pad", 0));
  }

  /** An empty tuple stands for the default on each of the kernel's axes. */
  static List<Integer> perAxis(Invocation call, String name, int fallback) {
    int rank = call.ints("kernel").size();
    return call.ints(name).isEmpty() ? Collections.nCopies(rank, fallback) : call.ints(name, rank);
  }

  /** Moves the channels to axis 1, if the layout has them last. */
  static NDArray channelsFirst(Invocation call, NDArray x) {
    return isChannelsLast(call) ? Views.moveAxis(x, -1, 1) : x;
  }

  /** The reverse of {@link #channelsFirst}. */
  static NDArray inLayout(Invocation call, NDArray x) {
    return isChannelsLast(call) ? Views.moveAxis(x, 1, -1) : x;
  }

  private static boolean isChannelsLast(Invocation call) {
    if (!call.has("layout")) {
      return false;
    }
    requireRank(
        "data in the layout " + call.choice("layout"), call.data(), call.choice("layout").length());
    return call.choice("layout").endsWith("C");
  }
}
