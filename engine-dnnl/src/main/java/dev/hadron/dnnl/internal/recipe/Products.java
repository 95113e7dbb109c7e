package dev.hadron.dnnl.internal.recipe;

import static org.bytedeco.dnnl.global.dnnl.DNNL_ARG_DST;
import static org.bytedeco.dnnl.global.dnnl.DNNL_ARG_SRC;
import static org.bytedeco.dnnl.global.dnnl.DNNL_ARG_WEIGHTS;
import static org.bytedeco.dnnl.global.dnnl.dnnl_matmul_primitive_desc_create;

import dev.hadron.Shape;
import dev.hadron.dnnl.internal.pipeline.Binding;
import dev.hadron.dnnl.internal.pipeline.PipelineBuilder;
import dev.hadron.dnnl.internal.pipeline.Stage;
import java.util.List;
import java.util.Map;
import org.bytedeco.dnnl.dnnl_primitive_desc;

/** Matrix products that are parts of a larger recipe. */
final class Products {
  private Products() {}

  /**
   * Reorders a weight once, and returns the stage that multiplies rows by it, for a loop to run.
   *
   * @param weight (terms, columns), whose axes nest in {@code order}
   */
  static Stage prepare(
      PipelineBuilder out,
      long rows,
      Shape weight,
      List<Integer> order,
      Binding left,
      Binding right,
      Binding result) {
    dnnl_primitive_desc product =
        out.describe(
            (pd, engine, attributes) ->
                dnnl_matmul_primitive_desc_create(
                    pd,
                    engine,
                    out.contiguous(Shape.of(rows, weight.get(0))),
                    out.any(weight),
                    null,
                    out.contiguous(Shape.of(rows, weight.get(1))),
                    attributes));
    Binding packed = out.reordered(right, out.dense(weight, order), product, DNNL_ARG_WEIGHTS);
    return out.setAside(
        () ->
            out.run(
                product,
                Map.of(DNNL_ARG_SRC, left, DNNL_ARG_WEIGHTS, packed, DNNL_ARG_DST, result)));
  }
}
