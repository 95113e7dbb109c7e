package dev.hadron.internal.mxnet.nn;

import static dev.hadron.internal.ops.Refusals.require;
import static dev.hadron.internal.ops.Refusals.requireFloating;
import static dev.hadron.internal.ops.Refusals.requireRank;
import static dev.hadron.internal.ops.Refusals.requireRankAtLeast;

import dev.hadron.NDArray;
import dev.hadron.internal.ir.Shapes;
import dev.hadron.internal.ir.expr.Fn;
import dev.hadron.internal.ir.primitive.Window;
import dev.hadron.internal.mxnet.schema.Family;
import dev.hadron.internal.mxnet.schema.Invocation;
import dev.hadron.internal.ops.Ops;
import dev.hadron.internal.ops.array.Casts;
import dev.hadron.internal.ops.array.Statistics;
import dev.hadron.internal.ops.image.Resampling;
import dev.hadron.internal.ops.nn.OverhangingPool;
import dev.hadron.internal.ops.nn.Pooling;
import dev.hadron.internal.ops.nn.Sliding;
import dev.hadron.internal.ops.pointwise.Elements;
import java.util.Collections;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Pooling over windows, whole images or a fixed number of bins. */
public final class PoolingOperators {
  private PoolingOperators() {}

  public static void declare(Family family) {
    Windows.withLayout(
            family
                .define("Pooling", "data")
                .ints("kernel", "stride", "pad")
                .choice("pool_type", "max", "avg", "sum", "lp")
                .flags("global_pool")
                .choice("pooling_convention", "valid", "full", "same")
                .integer("p_value")
                .optional()
                .flag("count_include_pad", true)
                .optional())
        .ignoring("cudnn_off", "output_size")
        .as(PoolingOperators::pool);
    family
        .define("_contrib_AdaptiveAvgPooling2D", "data")
        .ints("output_size")
        .ignoring(
            "kernel",
            "stride",
            "pad",
            "pool_type",
            "global_pool",
            "pooling_convention",
            "p_value",
            "count_include_pad",
            "layout",
            "cudnn_off")
        .as(PoolingOperators::adaptive);
  }

  private static NDArray pool(Invocation call) {
    NDArray x = Windows.channelsFirst(call, call.data());
    requireRankAtLeast("the data", x, 3);
    requireFloating("the data", x);
    return Windows.inLayout(
        call, call.likeData(call.flag("global_pool") ? global(call, x) : windowed(call, x)));
  }

  private static NDArray global(Invocation call, NDArray x) {
    int rank = x.shape().rank();
    List<Integer> spatial = Shapes.range(2, rank);
    if (call.is("pool_type", "max")) {
      List<Integer> ones = Collections.nCopies(rank - 2, 1);
      var whole =
          new Window(
              spatial.stream().map(axis -> Math.toIntExact(x.shape().get(axis))).toList(),
              ones,
              ones);
      return Ops.apply(
          new Pooling(Pooling.Kind.MAX, new Sliding(whole, Collections.nCopies(rank - 2, 0))), x);
    }
    return call.is("pool_type", "avg")
        ? Statistics.mean(x, spatial)
        : summed(call, x, terms -> Statistics.sum(terms, spatial));
  }

  private static NDArray windowed(Invocation call, NDArray x) {
    Sliding sliding = Windows.of(call);
    requireRank("data for this kernel", x, 2 + sliding.window().rank());
    var pool =
        OverhangingPool.covering(
            sliding,
            x.shape(),
            IntStream.range(0, sliding.window().rank())
                .mapToObj(i -> windowCount(call, sliding, i, x.shape().get(2 + i)))
                .toList());
    return switch (call.choice("pool_type")) {
      case "max" -> pool.of(x, Pooling.Kind.MAX);
      case "avg" ->
          pool.of(
              x,
              !call.has("count_include_pad") || call.flag("count_include_pad")
                  ? Pooling.Kind.AVERAGE
                  : Pooling.Kind.AVERAGE_OF_DATA);
      default -> summed(call, x, pool::sum);
    };
  }

  private static long windowCount(Invocation call, Sliding sliding, int axis, long size) {
    Window window = sliding.window();
    long padded = size + 2L * sliding.padding().get(axis);
    int stride = window.stride().get(axis);
    if (call.is("pooling_convention", "same")) {
      return Math.ceilDiv(padded, stride);
    }
    require(window.extent(axis) <= padded, "the kernel is larger than the padded data");
    return call.is("pooling_convention", "full")
        ? Math.ceilDiv(padded - window.extent(axis), stride) + 1
        : window.positions(axis, padded);
  }

  /**
   * The sum, or the root of a sum of powers. No absolute value is taken, and a window of zeros has
   * no gradient.
   */
  private static NDArray summed(Invocation call, NDArray x, UnaryOperator<NDArray> sum) {
    int power = call.is("pool_type", "lp") ? call.integer("p_value") : 1;
    require(power >= 1 && power <= 3, "p_value must be 1, 2 or 3");
    if (power == 1) {
      return sum.apply(x);
    }
    NDArray totals =
        sum.apply(
            Elements.map(
                Casts.widen(x),
                value -> power == 2 ? value.mul(value) : value.mul(value).mul(value)));
    return Statistics.root(totals, power == 2 ? Fn.SQRT : Fn.CBRT);
  }

  private static NDArray adaptive(Invocation call) {
    requireRank("the data", call.data(), 4);
    List<Integer> size = call.ints("output_size").isEmpty() ? List.of(1) : call.ints("output_size");
    require(size.size() <= 2, "output_size must be one size or two");
    return call.likeData(
        Resampling.TOUCHED.resize(call.data(), 2, size.getFirst(), size.getLast()));
  }
}
