package dev.hadron.internal.ir.primitive;

import dev.hadron.Shape;
import dev.hadron.internal.ir.Layout;
import dev.hadron.internal.ir.Shapes;
import java.util.Arrays;
import java.util.List;

/**
 * Every position of a sliding window. The axes from {@code firstAxis} that it slides over become
 * the positions followed by the taps: (N, H, W, C) becomes (N, OH, OW, KH, KW, C).
 */
public record Unfold(Window window, int firstAxis) implements View {
  @Override
  public Layout layout(Layout input) {
    int slid = window.rank();
    int rank = input.shape().rank();
    long[] sizes = Arrays.copyOf(input.shape().toArray(), rank + slid);
    long[] strides = Arrays.copyOf(input.strides(), rank + slid);
    System.arraycopy(sizes, firstAxis, sizes, firstAxis + slid, rank - firstAxis);
    System.arraycopy(strides, firstAxis, strides, firstAxis + slid, rank - firstAxis);
    for (int i = 0; i < slid; i++) {
      int axis = firstAxis + i;
      sizes[axis] = window.positions(i, sizes[axis]);
      if (sizes[axis] < 1) {
        throw refuse(window + " does not fit in " + input.shape());
      }
      sizes[axis + slid] = window.size().get(i);
      strides[axis] *= window.stride().get(i);
      strides[axis + slid] *= window.dilation().get(i);
    }
    return Layout.of(input.type().with(Shape.of(sizes)), strides);
  }

  /** The axes of the result that run over one window's taps. */
  public List<Integer> tapAxes() {
    return Shapes.range(firstAxis + window.rank(), firstAxis + 2 * window.rank());
  }
}
