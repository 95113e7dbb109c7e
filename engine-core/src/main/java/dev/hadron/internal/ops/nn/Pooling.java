package dev.hadron.internal.ops.nn;

import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.internal.ir.Shapes;
import dev.hadron.internal.ir.TensorType;
import dev.hadron.internal.ir.expr.Expr;
import dev.hadron.internal.ops.CompositeOp;
import dev.hadron.internal.ops.Differentiable;
import dev.hadron.internal.ops.Ops;
import dev.hadron.internal.ops.array.Casts;
import dev.hadron.internal.ops.array.Views;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The maximum or the mean of each window of (N, C, ...) data. */
public record Pooling(Kind kind, Sliding sliding) implements Differentiable {
  /** What is taken of a window. */
  public enum Kind {
    MAX,
    /** Padding counts as zeros. */
    AVERAGE,
    /** Padding does not count. */
    AVERAGE_OF_DATA
  }

  @Override
  public List<TensorType> infer(List<TensorType> inputs) {
    TensorType data = inputs.getFirst();
    sliding.requireData(this, data);
    if (sliding.window().dilation().stream().anyMatch(each -> each != 1)) {
      throw refuse("a pool cannot be dilated, but the dilation is " + sliding.window().dilation());
    }
    for (int i = 0; i < sliding.window().rank(); i++) {
      if (sliding.padding().get(i) >= sliding.window().size().get(i)
          || data.shape().get(2 + i) == 0) {
        throw refuse(
            "every window must touch the data, but the size is "
                + sliding.window().size()
                + ", the padding "
                + sliding.padding()
                + " and the data "
                + data.shape());
      }
    }
    return List.of(data.with(sliding.resultShape(this, data, data.shape().get(1))));
  }

  @Override
  public List<NDArray> define(List<NDArray> inputs) {
    NDArray x = inputs.getFirst();
    NDArray pooled =
        kind == Kind.MAX
            ? sliding.windows(atLeastLowest(x), Double.NEGATIVE_INFINITY).max(tapAxes())
            : sliding.windows(Casts.widen(x), 0).sum(tapAxes());
    NDArray y = Views.moveAxis(pooled, -1, 1);
    return List.of(kind == Kind.MAX ? y : Casts.ifNeeded(average(y, x.shape()), x.dtype()));
  }

  @Override
  public List<@Nullable NDArray> gradient(
      List<NDArray> inputs, List<NDArray> outputs, List<NDArray> outputGradients) {
    NDArray dy = outputGradients.getFirst();
    NDArray x = inputs.getFirst();
    var gradient = new Gradient(this, x.shape());
    return Differentiable.gradients(
        kind == Kind.MAX
            ? Ops.apply(gradient, dy, x, outputs.getFirst())
            : Ops.apply(gradient, dy));
  }

  /**
   * As in MXNet and oneDNN, a maximum starts at the lowest finite number, and NaN never exceeds it.
   */
  private static NDArray atLeastLowest(NDArray x) {
    double lowest =
        -switch (x.dtype()) {
          case FLOAT64 -> Double.MAX_VALUE;
          case FLOAT16 -> 0x1.FFCp15;
          case BFLOAT16 -> 0x1.FEp127;
          default -> Float.MAX_VALUE;
        };
    return Ops.map(
        "floor",
        x.shape(),
        List.of(x),
        e -> e.getFirst().widen().gt(lowest).select(e.getFirst().widen(), lowest).cast(x.dtype()));
  }

  private int[] tapAxes() {
    return sliding.unfold().tapAxes().stream().mapToInt(Integer::intValue).toArray();
  }

  /** Divides (N, C, positions...) by the number of elements in each window. */
  private NDArray average(NDArray sums, Shape data) {
    if (kind == Kind.AVERAGE) {
      return sums.div(sliding.window().shape().size());
    }
    NDArray ones = NDArray.ones(Shapes.with(Shapes.with(data, 0, 1), 1, 1), sums.dtype());
    return sums.div(Views.moveAxis(sliding.windows(ones, 0).sum(tapAxes()), -1, 1));
  }

  /**
   * Takes the result's gradient, then for a maximum the data and the result; gives the data's
   * gradient.
   */
  public record Gradient(Pooling forward, Shape data) implements CompositeOp {
    @Override
    public String name() {
      return "PoolingGradient";
    }

    @Override
    public List<TensorType> infer(List<TensorType> inputs) {
      return List.of(inputs.getFirst().with(data));
    }

    @Override
    public List<NDArray> define(List<NDArray> inputs) {
      NDArray dy = inputs.getFirst();
      Shape windows = forward.sliding.windowsShape(dy.shape(), data.get(1));
      NDArray shares =
          forward.kind == Kind.MAX
              ? toFirstMaximum(dy, inputs.get(1), inputs.get(2), windows)
              : Views.broadcast(perWindow(forward.average(Casts.widen(dy), data)), windows);
      return List.of(Casts.ifNeeded(forward.sliding.addBack(shares, data), dy.dtype()));
    }

    /** Taps are ranked from the last to the first, so the first maximum has the highest rank. */
    private NDArray toFirstMaximum(NDArray dy, NDArray x, NDArray y, Shape windows) {
      Shape taps = forward.sliding.window().shape();
      DType arithmetic = Expr.arithmeticType(x.dtype());
      NDArray ranks =
          Views.reshape(
              NDArray.arange(taps.size()).neg().add(taps.size()).asType(arithmetic),
              Shapes.join(taps, Shape.of(1)));
      NDArray candidates =
          Ops.map(
              "rank",
              windows,
              List.of(forward.sliding.windows(x, Double.NEGATIVE_INFINITY), perWindow(y), ranks),
              e -> e.get(0).widen().eq(e.get(1).widen()).select(e.get(2), 0));
      NDArray first = candidates.maxKeepingAxes(forward.tapAxes());
      return Ops.map(
          "route",
          windows,
          List.of(ranks, first, perWindow(dy)),
          e -> e.get(0).eq(e.get(1)).select(e.get(2).widen(), 0));
    }

    /** From (N, C, positions...) to (N, positions..., 1..., C). */
    private NDArray perWindow(NDArray result) {
      NDArray spread = Views.moveAxis(result, 1, -1);
      for (int i = 0; i < forward.sliding.window().rank(); i++) {
        spread = spread.expandDims(-2);
      }
      return spread;
    }
  }
}
