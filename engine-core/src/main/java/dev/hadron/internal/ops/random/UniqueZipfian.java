package dev.hadron.internal.ops.random;

import static dev.hadron.internal.ops.Refusals.require;

import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.internal.ir.Shapes;
import dev.hadron.internal.ir.TensorType;
import dev.hadron.internal.ir.primitive.HostAlgorithm;
import dev.hadron.internal.ops.Ops;
import java.util.HashSet;
import java.util.List;

/**
 * Takes one uniform draw for each row. Gives {@code count} different classes below {@code classes},
 * drawn log-uniformly, and the number of tries that this took.
 */
public record UniqueZipfian(long classes, long count) implements HostAlgorithm {
  public List<NDArray> draw(long rows) {
    return Ops.applyAll(this, List.of(Draws.unit(new TensorType(DType.FLOAT64, Shape.of(rows)))));
  }

  @Override
  public List<TensorType> infer(List<TensorType> inputs) {
    require(
        count >= 0 && count <= classes, "cannot draw %d different classes from %d", count, classes);
    Shape rows = inputs.getFirst().shape();
    return List.of(
        new TensorType(DType.INT64, Shapes.join(rows, Shape.of(count))),
        new TensorType(DType.INT64, rows));
  }

  @Override
  public void solve(Problem problem) {
    var stream = new SeededStream(problem.input(0)[0]);
    var seen = new HashSet<Long>();
    while (seen.size() < count) {
      long drawn =
          Math.min(classes - 1, (long) Math.expm1(stream.unit() * Math.log1p((double) classes)));
      problem.output(1)[0]++;
      if (seen.add(drawn)) {
        problem.output(0)[seen.size() - 1] = (double) drawn;
      }
    }
  }
}
