package dev.hadron.internal.ops.nn;

import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.internal.ir.Op;
import dev.hadron.internal.ir.Shapes;
import dev.hadron.internal.ir.TensorType;
import dev.hadron.internal.ir.primitive.Fold;
import dev.hadron.internal.ir.primitive.Slice;
import dev.hadron.internal.ir.primitive.Unfold;
import dev.hadron.internal.ir.primitive.Window;
import dev.hadron.internal.ops.Ops;
import dev.hadron.internal.ops.array.Assembly;
import dev.hadron.internal.ops.array.Views;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A window that slides over the spatial axes of (batch, channels, ...) data, padded on both sides.
 */
public record Sliding(Window window, List<Integer> padding) {
  public Sliding {
    padding = List.copyOf(padding);
    if (padding.size() != window.rank() || padding.stream().anyMatch(each -> each < 0)) {
      throw new IllegalArgumentException(
          "padding must be at least 0 on each of " + window.rank() + " axes, but it is " + padding);
    }
  }

  /** Checks the data, and returns the shape of the result. */
  Shape resultShape(Op op, TensorType data, long channels) {
    requireData(op, data);
    long[] sizes = data.shape().toArray();
    sizes[1] = channels;
    for (int i = 0; i < window.rank(); i++) {
      sizes[2 + i] = window.positions(i, sizes[2 + i] + 2L * padding.get(i));
      if (sizes[2 + i] < 1) {
        throw op.refuse(
            "the window must fit in the padded data, but it spans "
                + window.extent(i)
                + " and axis "
                + (2 + i)
                + " of "
                + data.shape()
                + " has "
                + data.shape().get(2 + i)
                + " with padding "
                + padding.get(i));
      }
    }
    return Shape.of(sizes);
  }

  /** Checks that data has a floating dtype, and one spatial axis for each of the window's. */
  public void requireData(Op op, TensorType data) {
    if (data.rank() != 2 + window.rank() || !data.dtype().isFloating()) {
      throw op.refuse(
          "data must be floating-point, with axes for the batch, the channels and "
              + window.rank()
              + " spatial sizes, but it is "
              + data);
    }
  }

  Unfold unfold() {
    return new Unfold(window, 1);
  }

  /**
   * From (N, C, ...) to (N, positions..., taps..., C). Channels go last, so that runs in memory are
   * long.
   */
  NDArray windows(NDArray data, double padValue) {
    NDArray channelsLast = Views.moveAxis(data, 1, -1);
    if (padding.stream().allMatch(each -> each == 0)) {
      return Ops.apply(unfold(), channelsLast);
    }
    return Ops.apply(
        unfold(),
        Assembly.embed(channelsLast, paddedShape(data.shape()), interior(data.shape()), padValue));
  }

  /** The transpose of {@link #windows}, for data of this shape. */
  NDArray addBack(NDArray windows, Shape data) {
    NDArray padded = Ops.apply(new Fold(unfold(), paddedShape(data)), windows);
    return Views.moveAxis(Ops.apply(interior(data), padded), -1, 1);
  }

  /** (N, positions..., taps..., C) for a result of this shape. */
  Shape windowsShape(Shape result, long channels) {
    return Shapes.join(
        Shape.of(result.get(0)),
        Shapes.part(result, 2, result.rank()),
        window.shape(),
        Shape.of(channels));
  }

  private Shape paddedShape(Shape data) {
    long[] spatial =
        IntStream.range(0, window.rank())
            .mapToLong(i -> data.get(2 + i) + 2L * padding.get(i))
            .toArray();
    return Shapes.join(Shape.of(data.get(0)), Shape.of(spatial), Shape.of(data.get(1)));
  }

  private Slice interior(Shape data) {
    var ranges =
        new ArrayList<>(List.of(Slice.Range.all(data.get(0)), Slice.Range.all(data.get(1))));
    for (int i = 0; i < window.rank(); i++) {
      ranges.add(1 + i, new Slice.Range(padding.get(i), data.get(2 + i), 1));
    }
    return new Slice(ranges);
  }
}
