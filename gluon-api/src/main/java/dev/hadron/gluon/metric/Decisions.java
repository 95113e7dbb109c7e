package dev.hadron.gluon.metric;

import static dev.hadron.internal.ops.Refusals.require;

import dev.hadron.NDArray;
import dev.hadron.gluon.internal.Targets;

/** The class that was predicted and the right one, for each sample, as int64 vectors. */
record Decisions(NDArray predicted, NDArray actual) {
  static final long ANY_CLASSES = Long.MAX_VALUE;

  /**
   * Takes scores, of which the first highest wins, or class numbers: a vector, or integers or bools
   * in the labels' shape.
   */
  static Decisions of(
      String owner, NDArray prediction, NDArray label, int classAxis, long classes) {
    if (prediction.shape().rank() < 2
        || (!prediction.dtype().isFloating()
            && Targets.correspond(prediction.shape(), label.shape()))) {
      return flat(
          Targets.classes("predicted class", prediction, classes),
          Targets.classes("label", Targets.like(prediction, "label", label), classes));
    }
    int axis = Targets.classAxis(owner, prediction, classAxis);
    long scored = prediction.shape().get(axis);
    require(
        scored != 1,
        "needs a score for each class, but their shape is %s. Decide a single score first, as by"
            + " logits.gt(0).",
        prediction.shape());
    require(
        classes == ANY_CLASSES || classes == scored,
        "needs scores for %d classes, but their shape is %s",
        classes,
        prediction.shape());
    return flat(
        prediction.argmax(axis),
        Targets.classes("label", Targets.alongClasses(prediction, axis, label), scored));
  }

  private static Decisions flat(NDArray predicted, NDArray actual) {
    long size = actual.shape().size();
    return new Decisions(predicted.reshape(size), actual.reshape(size));
  }
}
