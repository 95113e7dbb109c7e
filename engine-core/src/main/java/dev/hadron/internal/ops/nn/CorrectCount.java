package dev.hadron.internal.ops.nn;

import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.internal.ir.primitive.Gather;
import dev.hadron.internal.ops.CompositeOp;
import dev.hadron.internal.ops.Ops;
import dev.hadron.internal.ops.array.Views;
import java.util.List;

/**
 * Takes (scores, labels), and counts the samples whose highest score, on the last axis, is their
 * label's.
 */
public record CorrectCount() implements CompositeOp {
  @Override
  public String name() {
    return "Accuracy";
  }

  @Override
  public List<NDArray> define(List<NDArray> inputs) {
    Shape scores = inputs.get(0).shape();
    if (scores.rank() < 2) {
      throw refuse(
          "scores need an axis for the batch and one for the classes, but the shape is " + scores);
    }
    int axis = scores.rank() - 1;
    // Looking the labels up among the classes makes one that is no class an error, not a miss.
    NDArray classes = Views.broadcast(NDArray.arange(scores.get(axis)), scores);
    NDArray labels =
        Ops.apply(
            new Gather(axis),
            classes,
            CrossEntropy.alongClasses(this, inputs.get(1), scores, axis));
    return List.of(inputs.get(0).argmax(axis).eq(labels.squeeze(axis)).sum());
  }
}
