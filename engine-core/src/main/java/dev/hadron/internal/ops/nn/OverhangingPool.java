package dev.hadron.internal.ops.nn;

import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.internal.ir.Shapes;
import dev.hadron.internal.ir.expr.Expr;
import dev.hadron.internal.ir.primitive.Window;
import dev.hadron.internal.ops.Ops;
import dev.hadron.internal.ops.array.Assembly;
import dev.hadron.internal.ops.array.Casts;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Pooling whose last windows may reach past the padding, as when the number of windows is rounded
 * up. For definitions.
 *
 * @param overhang how far past, on each spatial axis
 */
public record OverhangingPool(Sliding sliding, List<Long> overhang) {
  /** Returns the pool that has this many windows along each spatial axis of the data. */
  public static OverhangingPool covering(Sliding sliding, Shape data, List<Long> positions) {
    Window window = sliding.window();
    return new OverhangingPool(
        sliding,
        IntStream.range(0, window.rank())
            .mapToObj(
                i ->
                    Math.max(
                        0,
                        (positions.get(i) - 1) * window.stride().get(i)
                            + window.extent(i)
                            - data.get(2 + i)
                            - 2L * sliding.padding().get(i)))
            .toList());
  }

  public NDArray of(NDArray x, Pooling.Kind kind) {
    if (isPlain()) {
      return Ops.apply(new Pooling(kind, sliding), x);
    }
    if (kind == Pooling.Kind.MAX) {
      return unpadded(kind, pad(x, Double.NEGATIVE_INFINITY, Double.NEGATIVE_INFINITY));
    }
    // The overhang never counts. The padding does in one kind of average.
    NDArray ones =
        Assembly.constant(
            Shapes.with(Shapes.with(x.shape(), 0, 1), 1, 1), 1, Expr.arithmeticType(x.dtype()));
    NDArray shares =
        unpadded(Pooling.Kind.AVERAGE, pad(ones, kind == Pooling.Kind.AVERAGE ? 1 : 0, 0));
    return Casts.ifNeeded(
        unpadded(Pooling.Kind.AVERAGE, pad(Casts.widen(x), 0, 0)).div(shares), x.dtype());
  }

  /** Returns each window's sum, in float32 or float64. */
  public NDArray sum(NDArray x) {
    NDArray wide = Casts.widen(x);
    NDArray means =
        isPlain()
            ? of(wide, Pooling.Kind.AVERAGE)
            : unpadded(Pooling.Kind.AVERAGE, pad(wide, 0, 0));
    return means.mul(sliding.window().shape().size());
  }

  private boolean isPlain() {
    return IntStream.range(0, overhang.size())
        .allMatch(
            i -> overhang.get(i) == 0 && sliding.padding().get(i) < sliding.window().size().get(i));
  }

  private NDArray pad(NDArray x, double inPadding, double inOverhang) {
    NDArray padded = x;
    for (int i = 0; i < overhang.size(); i++) {
      int padding = sliding.padding().get(i);
      padded = Assembly.pad(padded, 2 + i, padding, padding, inPadding);
    }
    for (int i = 0; i < overhang.size(); i++) {
      padded = Assembly.pad(padded, 2 + i, 0, overhang.get(i), inOverhang);
    }
    return padded;
  }

  private NDArray unpadded(Pooling.Kind kind, NDArray x) {
    return Ops.apply(
        new Pooling(kind, new Sliding(sliding.window(), Collections.nCopies(overhang.size(), 0))),
        x);
  }
}
