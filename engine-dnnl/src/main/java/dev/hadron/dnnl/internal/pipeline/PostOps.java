package dev.hadron.dnnl.internal.pipeline;

import static org.bytedeco.dnnl.global.dnnl.DNNL_ARG_ATTR_MULTIPLE_POST_OP_BASE;
import static org.bytedeco.dnnl.global.dnnl.DNNL_ARG_SRC_1;
import static org.bytedeco.dnnl.global.dnnl.dnnl_binary_add;
import static org.bytedeco.dnnl.global.dnnl.dnnl_eltwise_clip;
import static org.bytedeco.dnnl.global.dnnl.dnnl_eltwise_hardswish;
import static org.bytedeco.dnnl.global.dnnl.dnnl_eltwise_relu;
import static org.bytedeco.dnnl.global.dnnl.dnnl_f32;
import static org.bytedeco.dnnl.global.dnnl.dnnl_post_ops_append_binary;
import static org.bytedeco.dnnl.global.dnnl.dnnl_post_ops_append_eltwise;
import static org.bytedeco.dnnl.global.dnnl.dnnl_post_ops_append_sum;

import dev.hadron.internal.ops.nn.Convolution;
import dev.hadron.internal.ops.nn.FusedLayer;
import dev.hadron.internal.ops.nn.Rectifier;
import org.bytedeco.dnnl.dnnl_memory_desc;
import org.bytedeco.dnnl.dnnl_post_ops;

/**
 * The steps that a primitive applies to its sums before it stores them.
 *
 * <p>oneDNN's relu and clip turn NaN into 0, so a model would answer bad input with confidence. The
 * steps here keep NaN. The price is that a sum of minus infinity becomes NaN too, and not 0.
 */
public record PostOps(dnnl_post_ops steps) {
  /** The argument that brings a residual that is not summed in place. It is the first step's. */
  public static final int RESIDUAL = DNNL_ARG_ATTR_MULTIPLE_POST_OP_BASE | DNNL_ARG_SRC_1;

  /**
   * Whether a layer adds to a residual that lies in the result's memory, which spares the cache an
   * array. A dense one does not: for one long row, oneDNN 3.11 may size that step's buffer too
   * small.
   */
  public static boolean sumsInPlace(FusedLayer layer) {
    return layer.hasResidual() && layer.linear() instanceof Convolution;
  }

  public void addEarlierResult() {
    Library.check("adding a sum", dnnl_post_ops_append_sum(steps, 1, 0, dnnl_f32));
  }

  public void addResidual(dnnl_memory_desc layout) {
    Library.check("adding a sum", dnnl_post_ops_append_binary(steps, dnnl_binary_add, layout));
  }

  public void add(Rectifier rectifier) {
    switch (rectifier) {
      case Rectifier.Plain _ -> addRelu();
      case Rectifier.Leaky(double slope) -> add(dnnl_eltwise_relu, (float) slope, 0);
      case Rectifier.Capped(double ceiling) -> {
        // This turns NaN into its lower bound, which the next step turns back into NaN.
        add(dnnl_eltwise_clip, Float.NEGATIVE_INFINITY, (float) ceiling);
        addRelu();
      }
    }
  }

  /** Hardswish is x times clip(alpha x + beta, 0, 1), and so steep a ramp is a step at 0. */
  private void addRelu() {
    add(dnnl_eltwise_hardswish, Float.MAX_VALUE, 0);
  }

  private void add(int algorithm, float alpha, float beta) {
    Library.check(
        "adding an activation", dnnl_post_ops_append_eltwise(steps, algorithm, alpha, beta));
  }
}
