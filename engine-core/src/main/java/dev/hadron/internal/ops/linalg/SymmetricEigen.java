package dev.hadron.internal.ops.linalg;

import dev.hadron.NDArray;
import dev.hadron.internal.ops.Differentiable;
import dev.hadron.internal.ops.array.Diagonals;
import dev.hadron.internal.ops.pointwise.Elements;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Gives the eigenvectors, as rows whose largest entry is positive, and the ascending eigenvalues.
 * It reads the lower triangle; its gradient is symmetric.
 */
public record SymmetricEigen() implements Differentiable {
  @Override
  public String name() {
    return "eigh";
  }

  @Override
  public List<NDArray> define(List<NDArray> inputs) {
    Matrices.requireSquare(this, inputs.getFirst());
    return Matrices.each(new ShiftedQr(), List.of(Matrices.mirrorLower(inputs.getFirst())));
  }

  /** Equal eigenvalues leave their vectors undetermined, so such a pair contributes nothing. */
  @Override
  public List<@Nullable NDArray> gradient(
      List<NDArray> inputs, List<NDArray> outputs, List<NDArray> outputGradients) {
    NDArray vectors = outputs.get(0);
    NDArray values = outputs.get(1);
    NDArray turns =
        Elements.map(
            outputGradients.get(0).matmul(Matrices.transpose(vectors)),
            values.expandDims(-1).sub(values.expandDims(-2)),
            (turn, gap) -> gap.eq(0).select(0, turn.div(gap.eq(0).select(1, gap))));
    NDArray middle = Matrices.symmetricPart(turns).add(Diagonals.embed(outputGradients.get(1), 0));
    return Differentiable.gradients(Matrices.transpose(vectors).matmul(middle).matmul(vectors));
  }
}
