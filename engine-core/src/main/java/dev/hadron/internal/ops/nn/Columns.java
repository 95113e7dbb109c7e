package dev.hadron.internal.ops.nn;

import static dev.hadron.internal.ops.Refusals.requireRank;
import static dev.hadron.internal.ops.Refusals.requireShape;

import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.internal.ir.Shapes;
import dev.hadron.internal.ops.Handles;
import dev.hadron.internal.ops.array.Casts;
import dev.hadron.internal.ops.array.Views;

/**
 * The windows of (N, C, ...) data as the columns of a matrix, (N, C times taps, positions). For
 * definitions.
 */
public final class Columns {
  private Columns() {}

  public static NDArray of(NDArray x, Sliding sliding) {
    new Convolution(sliding, 1).weightShape(Handles.type(x), 1);
    int rank = sliding.window().rank();
    NDArray windows = Views.merge(Views.merge(sliding.windows(x, 0), 1, 1 + rank), 2, 2 + rank);
    return Views.merge(windows.permute(0, 3, 2, 1), 1, 3);
  }

  /** The transpose: adds each entry back into data of these spatial sizes. */
  public static NDArray addBack(NDArray columns, Sliding sliding, Shape sizes) {
    requireRank("the columns", columns, 3);
    long taps = sliding.window().shape().size();
    long channels = columns.shape().get(1) / taps;
    Shape data = Shapes.join(Shape.of(columns.shape().get(0), channels), sizes);
    Shape result =
        sliding.resultShape(
            new Convolution(sliding, 1), Handles.type(columns).with(data), channels);
    requireShape(
        "the columns",
        columns,
        data.get(0),
        channels * taps,
        Shapes.part(result, 2, result.rank()).size());
    NDArray windows =
        Views.replaceAxes(Casts.widen(columns), 1, 2, channels, taps).permute(0, 3, 2, 1);
    return Casts.ifNeeded(
        sliding.addBack(Views.reshape(windows, sliding.windowsShape(result, channels)), data),
        columns.dtype());
  }
}
