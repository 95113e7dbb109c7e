package dev.hadron.internal.ops.array;

import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.internal.ir.Shapes;
import dev.hadron.internal.ir.primitive.Matmul;
import dev.hadron.internal.ops.CompositeOp;
import dev.hadron.internal.ops.Ops;
import dev.hadron.internal.ops.pointwise.Promotion;
import java.util.List;

/** NumPy's {@code matmul}: a vector counts as a row or a column, and leading axes broadcast. */
public record MatrixProduct() implements CompositeOp {
  @Override
  public String name() {
    return "matmul";
  }

  @Override
  public List<NDArray> define(List<NDArray> inputs) {
    Shape left = inputs.get(0).shape();
    Shape right = inputs.get(1).shape();
    if (left.rank() == 0
        || right.rank() == 0
        || left.get(-1) != right.get(Math.max(0, right.rank() - 2))) {
      throw refuse(
          "the left operand must have as many columns as the right has rows, but their shapes are "
              + left
              + " and "
              + right);
    }
    DType dtype = Promotion.of(inputs.get(0).dtype(), inputs.get(1).dtype());
    DType summed = Promotion.ofSum(dtype);
    NDArray a = Casts.ifNeeded(inputs.get(0), summed);
    NDArray b = Casts.ifNeeded(inputs.get(1), summed);
    NDArray product =
        Casts.ifNeeded(
            multiply(
                left.rank() == 1 ? a.expandDims(0) : a, right.rank() == 1 ? b.expandDims(1) : b),
            dtype);
    NDArray withoutRow = left.rank() == 1 ? product.squeeze(-2) : product;
    return List.of(right.rank() == 1 ? withoutRow.squeeze(-1) : withoutRow);
  }

  private NDArray multiply(NDArray a, NDArray b) {
    int rank = a.shape().rank();
    if (b.shape().rank() == 2) {
      // One tall product is faster than a batch of them, and so is its gradient.
      Shape rows = Shapes.part(a.shape(), 0, rank - 1);
      NDArray tall = Ops.apply(new Matmul(), a.reshape(rows.size(), a.shape().get(-1)), b);
      return Views.reshape(tall, Shapes.join(rows, Shape.of(b.shape().get(1))));
    }
    Shape batch =
        Shapes.broadcast(
            name() + " of " + a.shape() + " and " + b.shape(),
            List.of(
                Shapes.part(a.shape(), 0, rank - 2),
                Shapes.part(b.shape(), 0, b.shape().rank() - 2)));
    return Ops.apply(new Matmul(), repeat(a, batch), repeat(b, batch));
  }

  /** Broadcasts the leading axes alone. */
  public static NDArray repeat(NDArray matrices, Shape batch) {
    return Views.broadcast(
        matrices, Shapes.join(batch, Shape.of(matrices.shape().get(-2), matrices.shape().get(-1))));
  }
}
