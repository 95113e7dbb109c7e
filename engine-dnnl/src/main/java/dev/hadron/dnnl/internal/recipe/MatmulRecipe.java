package dev.hadron.dnnl.internal.recipe;

import static org.bytedeco.dnnl.global.dnnl.DNNL_ARG_DST;
import static org.bytedeco.dnnl.global.dnnl.DNNL_ARG_SRC;
import static org.bytedeco.dnnl.global.dnnl.DNNL_ARG_WEIGHTS;
import static org.bytedeco.dnnl.global.dnnl.dnnl_matmul_primitive_desc_create;

import dev.hadron.DType;
import dev.hadron.dnnl.internal.pipeline.Binding;
import dev.hadron.dnnl.internal.pipeline.Library;
import dev.hadron.dnnl.internal.pipeline.PipelineBuilder;
import dev.hadron.dnnl.internal.pipeline.Recipe;
import dev.hadron.dnnl.internal.pipeline.Sgemm;
import dev.hadron.internal.backend.Signature;
import dev.hadron.internal.ir.Layout;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.bytedeco.dnnl.dnnl_memory_desc;

/**
 * A large matrix product as one primitive. With AVX-512, {@link Sgemm} must cut its sums so short
 * that it is the slower; every other product is left to it.
 */
final class MatmulRecipe {
  /** About a millisecond. Each shape needs a primitive of its own, which takes a few to make. */
  private static final long MIN_TERMS = 1 << 27;

  /** A thinner product waits for memory, whatever computes it. */
  private static final long MIN_SIDE = 32;

  /** Every operand then has at most 1 GiB, well within the reach of 32-bit offsets. */
  private static final long MAX_ELEMENTS = 1 << 28;

  private MatmulRecipe() {}

  /** It takes no batches, on some of which oneDNN 3.11 reads out of bounds. */
  static boolean suits(Signature request) {
    Layout left = request.inputs().getFirst();
    if (left.dtype() != DType.FLOAT32 || left.shape().rank() != 2) {
      return false;
    }
    long rows = left.shape().get(0);
    long depth = left.shape().get(1);
    long columns = request.inputs().getLast().shape().get(1);
    return LongStream.of(rows, depth, columns).allMatch(side -> side >= MIN_SIDE)
        && request.operands().allMatch(operand -> operand.type().size() <= MAX_ELEMENTS)
        && rows * depth * columns >= MIN_TERMS
        && request.inputs().stream().allMatch(Layout::isDense)
        && Library.get().filter(Library::hasAvx512).isPresent();
  }

  static Recipe of(Signature request) {
    Layout result = Layout.contiguous(request.outputs().getFirst().type());
    var signature = new Signature(request.op(), request.inputs(), List.of(result));
    return new Recipe(signature, out -> add(out, signature));
  }

  private static void add(PipelineBuilder out, Signature signature) {
    List<dnnl_memory_desc> layouts =
        signature.operands().map(operand -> out.dense(operand.shape(), operand.order())).toList();
    out.run(
        out.describe(
            (pd, engine, attributes) ->
                dnnl_matmul_primitive_desc_create(
                    pd, engine, layouts.get(0), layouts.get(1), null, layouts.get(2), attributes)),
        Map.of(
            DNNL_ARG_SRC,
            new Binding.Input(0),
            DNNL_ARG_WEIGHTS,
            new Binding.Input(1),
            DNNL_ARG_DST,
            new Binding.Output(0)));
  }
}
