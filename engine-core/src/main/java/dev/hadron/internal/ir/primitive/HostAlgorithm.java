package dev.hadron.internal.ir.primitive;

import dev.hadron.internal.ir.TensorType;
import java.util.List;

/**
 * A sequential algorithm, such as a factorization, that always runs in Java and in float64. The
 * first axis of every operand counts independent problems. It has no gradient, so one that should
 * is wrapped in an operator that states it.
 */
public non-sealed interface HostAlgorithm extends Primitive {
  /**
   * The row-major elements of one problem's operands. The inputs are copies, and the outputs start
   * as zeros.
   */
  record Problem(List<TensorType> inputTypes, List<double[]> inputs, List<double[]> outputs) {
    public double[] input(int position) {
      return inputs.get(position);
    }

    public double[] output(int position) {
      return outputs.get(position);
    }

    /** The size of an axis of an input, not counting the axis of problems. */
    public int size(int input, int axis) {
      return Math.toIntExact(inputTypes.get(input).shape().get(axis + 1));
    }
  }

  /** Solves one problem. What it throws fails the task. */
  void solve(Problem problem);
}
