package dev.hadron.internal.ops.detection;

import static dev.hadron.internal.ops.Refusals.requireRankAtLeast;
import static dev.hadron.internal.ops.Refusals.requireShape;

import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.internal.ir.Shapes;
import dev.hadron.internal.ir.TensorType;
import dev.hadron.internal.ir.primitive.HostAlgorithm;
import dev.hadron.internal.ops.Ops;
import dev.hadron.internal.ops.array.Ordering;
import dev.hadron.internal.ops.array.Views;
import dev.hadron.internal.ops.index.Rows;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * Greedy non-maximum suppression. Takes corners (batch, boxes, 4), best first, with a class for
 * each and whether it is a candidate. Gives whether each survives: no surviving better box of its
 * class overlaps it by more than the threshold.
 */
public record Suppression(float threshold) implements HostAlgorithm {
  public NDArray survivors(NDArray corners, NDArray classes, NDArray isCandidate) {
    return Ops.apply(this, corners, Views.broadcast(classes, isCandidate.shape()), isCandidate);
  }

  /** Returns which of some boxes, in any order, survive. */
  public NDArray survivorsByScore(NDArray corners, NDArray scores, NDArray classes) {
    requireRankAtLeast("the scores", scores, 1);
    requireShape("the boxes", corners, Shapes.join(scores.shape(), Shape.of(4)));
    requireShape("the classes", classes, scores.shape());
    UnaryOperator<NDArray> batched = array -> Views.merge(array, 0, scores.shape().rank() - 1);
    NDArray order = Ordering.positions(batched.apply(scores), 1, false);
    NDArray survives =
        survivors(
            Rows.ofEachBatch(batched.apply(corners), order),
            batched.apply(classes).takeAlongAxis(order, 1),
            batched.apply(scores).isNaN().not().takeAlongAxis(order, 1));
    return Views.reshape(survives.takeAlongAxis(order.argsort(1), 1), scores.shape());
  }

  @Override
  public List<TensorType> infer(List<TensorType> inputs) {
    return List.of(inputs.get(2).with(DType.BOOL));
  }

  @Override
  public void solve(Problem problem) {
    double[] boxes = problem.input(0);
    double[] classes = problem.input(1);
    double[] alive = problem.output(0);
    System.arraycopy(problem.input(2), 0, alive, 0, alive.length);
    for (int better = 0; better < alive.length; better++) {
      for (int worse = better + 1; alive[better] != 0 && worse < alive.length; worse++) {
        // Rounded as the threshold was, so that an overlap of 3/10 does not differ from 0.3.
        if (alive[worse] != 0
            && classes[better] == classes[worse]
            && (float) overlap(boxes, 4 * better, 4 * worse) > threshold) {
          alive[worse] = 0;
        }
      }
    }
  }

  private static double overlap(double[] boxes, int a, int b) {
    double shared = sharedArea(boxes, a, b);
    return shared == 0 ? 0 : shared / (sharedArea(boxes, a, a) + sharedArea(boxes, b, b) - shared);
  }

  private static double sharedArea(double[] boxes, int a, int b) {
    return sharedLength(boxes, a, b) * sharedLength(boxes, a + 1, b + 1);
  }

  private static double sharedLength(double[] boxes, int a, int b) {
    return Math.max(0, Math.min(boxes[a + 2], boxes[b + 2]) - Math.max(boxes[a], boxes[b]));
  }
}
