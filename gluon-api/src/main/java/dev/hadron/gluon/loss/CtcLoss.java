package dev.hadron.gluon.loss;

import static dev.hadron.internal.ops.Refusals.requireRank;
import static dev.hadron.internal.ops.Refusals.requireShape;

import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.gluon.internal.Require;
import dev.hadron.gluon.internal.Targets;
import dev.hadron.internal.ops.array.Views;
import dev.hadron.internal.ops.pointwise.Elements;
import dev.hadron.ops.Nn;
import java.util.List;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * Each sequence's negative log-likelihood under connectionist temporal classification, as by {@link
 * Nn#ctcLoss}. Scores are (batch, time, classes), before any softmax. Labels are (batch, longest),
 * padded at the end with -1. With a batch axis of 1, both have their first two axes swapped.
 *
 * <p>A label that is the blank, or not a class, fails the result.
 */
public final class CtcLoss extends LabeledLoss<CtcLoss> {
  private static final long PADDING = -1;

  /** Takes the labels, then perhaps the scores' lengths, and then perhaps the labels'. */
  private record Alignment(OptionalInt blank) implements Formula {
    @Override
    public NDArray terms(NDArray prediction, List<NDArray> others, int batchAxis) {
      requireRank("the scores", prediction, 3);
      requireRank("the labels", others.getFirst(), 2);
      long classes = prediction.shape().get(Terms.classAxis("CtcLoss", prediction, 2, batchAxis));
      NDArray scores = batchAxis == 0 ? prediction.swapAxes(0, 1) : prediction;
      NDArray labels = batchAxis == 0 ? others.getFirst() : others.getFirst().transpose();
      NDArray steps =
          others.size() > 1
              ? others.get(1)
              : NDArray.full(
                  Shape.of(scores.shape().get(1)), (double) scores.shape().get(0), DType.INT64);
      NDArray lengths = others.size() > 2 ? others.get(2) : Targets.counted(labels, PADDING).sum(1);
      long blankClass = blank.isPresent() ? blank.getAsInt() : classes - 1;
      NDArray losses =
          Nn.ctcLoss(
              scores, checked(labels, lengths, classes, blankClass), steps, lengths, blankClass);
      return Views.onAxis(losses, batchAxis, 3);
    }

    private static NDArray checked(NDArray labels, NDArray lengths, long classes, long blank) {
      requireShape("the labels' lengths", lengths, labels.shape().get(0));
      NDArray isUsed = NDArray.arange(labels.shape().get(1)).lt(lengths.expandDims(1));
      NDArray numbers = Targets.classes("label", Elements.keep(labels, isUsed, 0), classes);
      return Elements.checked(
          numbers, numbers.ne(blank).or(isUsed.not()), "a label must not be the blank");
    }
  }

  private final Alignment alignment;

  private CtcLoss(Alignment alignment, Weighting weighting) {
    super(alignment, weighting);
    this.alignment = alignment;
  }

  /** Returns the loss whose blank is the last class. */
  public static CtcLoss of() {
    return new CtcLoss(new Alignment(OptionalInt.empty()), Weighting.PLAIN);
  }

  /** Sets the class that is the blank. */
  public CtcLoss blank(int blank) {
    Require.atLeast("CtcLoss", "blank", blank, 0);
    return new CtcLoss(new Alignment(OptionalInt.of(blank)), weighting);
  }

  /**
   * Returns the loss of each sequence, of which only the first steps count.
   *
   * @param scoreLengths each sequence's number of steps
   * @param labelLengths each label's length, after which it may hold anything; or null to go by -1
   * @param sampleWeights one for each sequence, or null for none
   */
  public NDArray apply(
      NDArray scores,
      NDArray labels,
      NDArray scoreLengths,
      @Nullable NDArray labelLengths,
      @Nullable NDArray sampleWeights) {
    return compute(
        labelLengths == null
            ? List.of(scores, labels, scoreLengths)
            : List.of(scores, labels, scoreLengths, labelLengths),
        sampleWeights);
  }

  @Override
  CtcLoss with(Weighting weighting) {
    return new CtcLoss(alignment, weighting);
  }
}
