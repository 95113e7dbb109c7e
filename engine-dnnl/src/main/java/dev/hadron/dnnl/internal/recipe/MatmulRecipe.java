package dev.hadron.dnnl.internal.recipe;

import static org.bytedeco.dnnl.global.dnnl.DNNL_ARG_DST;
import static org.bytedeco.dnnl.global.dnnl.DNNL_ARG_SRC;
import static org.bytedeco.dnnl.global.dnnl.DNNL_ARG_WEIGHTS;
import static org.bytedeco.dnnl.global.dnnl.dnnl_matmul_primitive_desc_create;

import dev.hadron.DType;
import dev.hadron.Shape;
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
 * The matrix products that one primitive computes faster than {@link Sgemm} does with AVX-512: a
 * large one, since sgemm must cut its sums short, and many small ones, since each would be a call.
 * Either takes about a millisecond at least, since each shape's primitive takes a few to make.
 */
final class MatmulRecipe {
  private static final long MIN_LARGE_TERMS = 1 << 27;

  /** A thinner product waits for memory, whatever computes it. */
  private static final long MIN_LARGE_SIDE = 32;

  private static final long MIN_SMALL_PRODUCTS = 1 << 11;
  private static final long MAX_SMALL_SIDE = 32;

  /** Every operand then has at most 1 GiB, well within the reach of 32-bit offsets. */
  private static final long MAX_ELEMENTS = 1 << 28;

  private MatmulRecipe() {}

  static boolean suits(Signature request) {
    return request.operands().allMatch(MatmulRecipe::isSupported)
        && (isLarge(request) || isManySmall(request))
        && Library.get().filter(Library::hasAvx512).isPresent();
  }

  private static boolean isSupported(Layout operand) {
    long size = operand.type().size();
    return operand.dtype() == DType.FLOAT32 && size > 0 && size <= MAX_ELEMENTS;
  }

  private static boolean isLarge(Signature request) {
    return request.outputs().getFirst().shape().rank() == 2
        && sides(request).allMatch(side -> side >= MIN_LARGE_SIDE)
        && sides(request).reduce(1, Math::multiplyExact) >= MIN_LARGE_TERMS
        && request.inputs().stream().allMatch(Layout::isDense);
  }

  private static boolean isManySmall(Signature request) {
    return asBatch(request.outputs().getFirst().shape()).get(0) >= MIN_SMALL_PRODUCTS
        && sides(request).allMatch(side -> side > 1 && side <= MAX_SMALL_SIDE)
        && request.inputs().stream().allMatch(Layout::isContiguous);
  }

  private static LongStream sides(Signature request) {
    Shape left = request.inputs().getFirst().shape();
    return LongStream.of(left.get(-2), left.get(-1), request.inputs().getLast().shape().get(-1));
  }

  /** Merges the leading axes, since with several oneDNN 3.11 may read out of bounds. */
  private static Shape asBatch(Shape matrices) {
    long rows = matrices.get(-2);
    long columns = matrices.get(-1);
    return Shape.of(matrices.size() / (rows * columns), rows, columns);
  }

  static Recipe of(Signature request) {
    Layout result = Layout.contiguous(request.outputs().getFirst().type());
    var signature = new Signature(request.op(), request.inputs(), List.of(result));
    return new Recipe(signature, out -> add(out, signature));
  }

  private static void add(PipelineBuilder out, Signature signature) {
    List<dnnl_memory_desc> layouts =
        signature.operands().map(operand -> describe(out, operand)).toList();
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

  private static dnnl_memory_desc describe(PipelineBuilder out, Layout operand) {
    return operand.shape().rank() == 2
        ? out.dense(operand.shape(), operand.order())
        : out.contiguous(asBatch(operand.shape()));
  }
}
