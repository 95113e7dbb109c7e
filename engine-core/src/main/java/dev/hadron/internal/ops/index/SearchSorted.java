package dev.hadron.internal.ops.index;

import dev.hadron.DType;
import dev.hadron.internal.ir.TensorType;
import dev.hadron.internal.ir.primitive.HostAlgorithm;
import java.util.List;

/**
 * Takes (ascending rows, rows of numbers), and counts for each number the elements of its row that
 * are at most it.
 */
public record SearchSorted() implements HostAlgorithm {
  @Override
  public List<TensorType> infer(List<TensorType> inputs) {
    return List.of(inputs.get(1).with(DType.INT64));
  }

  @Override
  public void solve(Problem problem) {
    double[] sorted = problem.input(0);
    double[] numbers = problem.input(1);
    for (int i = 0; i < numbers.length; i++) {
      int low = 0;
      int high = sorted.length;
      while (low < high) {
        int middle = (low + high) >>> 1;
        if (sorted[middle] <= numbers[i]) {
          low = middle + 1;
        } else {
          high = middle;
        }
      }
      problem.output(0)[i] = low;
    }
  }
}
