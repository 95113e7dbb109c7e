package dev.hadron.internal.ops.detection;

import dev.hadron.DType;
import dev.hadron.Shape;
import dev.hadron.internal.ir.Shapes;
import dev.hadron.internal.ir.TensorType;
import dev.hadron.internal.ir.primitive.HostAlgorithm;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Takes scores (batch, rows, columns), and pairs rows with columns, highest score first, while that
 * is above a threshold. Gives each row's column and each column's row, or -1.
 */
public record GreedyMatching(double threshold, long maxPairs) implements HostAlgorithm {
  @Override
  public List<TensorType> infer(List<TensorType> inputs) {
    Shape shape = inputs.getFirst().shape();
    return Stream.of(1, 2)
        .map(axis -> new TensorType(DType.INT64, Shapes.select(shape, List.of(0, axis))))
        .toList();
  }

  @Override
  public void solve(Problem problem) {
    double[] scores = problem.input(0);
    double[] columnOf = problem.output(0);
    double[] rowOf = problem.output(1);
    Arrays.fill(columnOf, -1);
    Arrays.fill(rowOf, -1);
    List<Integer> bestFirst =
        IntStream.range(0, scores.length)
            .filter(i -> scores[i] > threshold)
            .boxed()
            .sorted(Comparator.comparingDouble(i -> 0 - scores[i]))
            .toList();
    long pairs = 0;
    for (int entry : bestFirst) {
      int row = entry / rowOf.length;
      int column = entry % rowOf.length;
      if (pairs < maxPairs && columnOf[row] < 0 && rowOf[column] < 0) {
        columnOf[row] = column;
        rowOf[column] = row;
        pairs++;
      }
    }
  }
}
