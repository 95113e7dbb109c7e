package dev.hadron.internal.ops.nn;

import static dev.hadron.internal.ops.Refusals.require;
import static dev.hadron.internal.ops.Refusals.requireRank;
import static dev.hadron.internal.ops.Refusals.requireShape;

import dev.hadron.NDArray;
import dev.hadron.internal.ir.primitive.Unfold;
import dev.hadron.internal.ir.primitive.Window;
import dev.hadron.internal.ops.CompositeOp;
import dev.hadron.internal.ops.Ops;
import dev.hadron.internal.ops.array.Assembly;
import dev.hadron.internal.ops.array.Casts;
import dev.hadron.internal.ops.array.Views;
import java.util.ArrayList;
import java.util.List;

/** FlowNet's comparison of each patch of one (N, C, H, W) array with nearby patches of another. */
public record Correlation(
    int patch, int reach, int stride, int displacementStride, int padding, boolean multiplies)
    implements CompositeOp {
  @Override
  public List<NDArray> define(List<NDArray> inputs) {
    NDArray first = inputs.get(0);
    requireRank("the first array", first, 4);
    requireShape("the second array", inputs.get(1), first.shape());
    require(
        patch % 2 == 1 && reach >= 0 && stride > 0 && displacementStride > 0,
        "needs an odd patch, a reach of at least 0 and positive strides, but has %s",
        this);
    NDArray a = padded(first);
    NDArray b = padded(inputs.get(1));
    long height = a.shape().get(1) - 2L * reach;
    long width = a.shape().get(2) - 2L * reach;
    require(
        Math.min(height, width) >= patch,
        "the padded data must be larger than the patch and twice the reach, but it is %s",
        first.shape());
    int radius = reach / displacementStride;
    long margin = reach - (long) radius * displacementStride;
    NDArray centre = a.slice(1, reach, reach + height).slice(2, reach, reach + width).expandDims(3);
    var across =
        new Unfold(new Window(List.of(2 * radius + 1), List.of(1), List.of(displacementStride)), 2);
    var costs = new ArrayList<NDArray>();
    // One row of displacements at a time, which bounds the memory of the products.
    for (long top = margin; top <= 2L * reach - margin; top += displacementStride) {
      NDArray shifted =
          Ops.apply(
              across, b.slice(1, top, top + height).slice(2, margin, b.shape().get(2) - margin));
      costs.add((multiplies ? centre.mul(shifted) : centre.sub(shifted).abs()).mean(-1));
    }
    var patches =
        new Sliding(
            new Window(List.of(patch, patch), List.of(stride, stride), List.of(1, 1)),
            List.of(0, 0));
    return List.of(
        Casts.ifNeeded(
            Ops.apply(
                new Pooling(Pooling.Kind.AVERAGE, patches),
                Views.moveAxis(Assembly.concat(costs, -1), -1, 1)),
            first.dtype()));
  }

  private NDArray padded(NDArray x) {
    return Assembly.pad(
        Assembly.pad(Views.moveAxis(Casts.widen(x), 1, -1), 1, padding, padding, 0),
        2,
        padding,
        padding,
        0);
  }
}
