package dev.hadron.gluon.loss;

import static dev.hadron.testing.ArrayAssertions.assertClose;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.hadron.Autograd;
import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.TaskFailedException;
import dev.hadron.ops.Nn;
import dev.hadron.ops.Sampling;
import dev.hadron.testing.OperatorCheck;
import dev.hadron.testing.Scoped;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

@Scoped
class LossesTest {
  private static final float INFINITY = Float.POSITIVE_INFINITY;

  /** A loss, and labels for a prediction of shape (3, 4). */
  private record Example(Loss loss, Supplier<NDArray> labels) {}

  static Stream<Arguments> examples() {
    Supplier<NDArray> bits = () -> NDArray.arange(12).mod(3).eq(0).reshape(3, 4);
    Supplier<NDArray> signs = () -> bits.get().asType(DType.INT8).mul(2).sub(1);
    return Stream.of(
            new Example(L1Loss.of(), signs),
            new Example(L2Loss.of(), signs),
            new Example(HuberLoss.of(), signs),
            new Example(HingeLoss.of().squared(), signs),
            new Example(LogisticLoss.of(), signs),
            new Example(SigmoidBinaryCrossEntropy.of(), bits),
            new Example(KlDivergence.of().fromScores(-1), bits),
            new Example(PoissonLoss.of().full(), () -> NDArray.arange(12).reshape(3, 4)),
            new Example(
                SoftmaxCrossEntropy.of().labelSmoothing(0.1).ignoreLabel(-1),
                () -> NDArray.of(new int[] {3, -1, 0})))
        .map(
            each ->
                Arguments.argumentSet(
                    each.loss().getClass().getSimpleName(), each.loss(), each.labels()));
  }

  @BeforeEach
  void seed() {
    Sampling.seed(3);
  }

  private static NDArray normal(long... shape) {
    return Sampling.normal(0, 1, Shape.of(shape));
  }

  private static NDArray vector(float... values) {
    return NDArray.of(values);
  }

  private static NDArray gradient(Loss loss, NDArray prediction, NDArray label) {
    prediction.attachGrad();
    Autograd.record(() -> loss.apply(prediction, label)).backward();
    return prediction.grad();
  }

  private static void assertThrowsWith(
      Class<? extends Exception> type, String part, Executable call) {
    String message = String.valueOf(assertThrows(type, call).getMessage());
    assertTrue(message.contains(part), message);
  }

  private static void assertBad(String part, Executable call) {
    assertThrowsWith(IllegalArgumentException.class, part, call);
  }

  private static void assertFails(String part, Loss loss, NDArray prediction, NDArray label) {
    assertThrowsWith(
        TaskFailedException.class, part, () -> loss.apply(prediction, label).waitToRead());
  }

  @ParameterizedTest
  @MethodSource("examples")
  void gradientsMatchDifferences(Loss loss, Supplier<NDArray> labels) {
    OperatorCheck.of(x -> loss.apply(x, labels.get()), normal(3, 4))
        .assertGradients()
        .assertSecondGradients();
  }

  @ParameterizedTest
  @MethodSource("examples")
  void aSamplesLossDoesNotDependOnTheBatch(Loss loss, Supplier<NDArray> labels) {
    NDArray x = normal(3, 4);
    for (int size = 0; size < 2; size++) {
      assertClose(
          loss.apply(x, labels.get()).slice(0, 0, size),
          loss.apply(x.slice(0, 0, size), labels.get().slice(0, 0, size)));
    }
  }

  @ParameterizedTest
  @MethodSource("examples")
  void halfPrecisionHasTheSameGradients(Loss loss, Supplier<NDArray> labels) {
    NDArray half = normal(3, 4).asType(DType.FLOAT16);
    assertClose(
        gradient(loss, half.asType(DType.FLOAT32), labels.get()).asType(DType.FLOAT16),
        gradient(loss, half, labels.get()));
  }

  @Test
  void aColumnIsPairedWithAVectorAndNeverBroadcast() {
    NDArray column = vector(1, 2, 3).reshape(3, 1);
    assertClose(vector(0, 1, 2), L1Loss.of().apply(column, vector(1, 1, 1)));
    assertClose(vector(0, 1, 2), L1Loss.of().apply(vector(1, 1, 1), column));
    assertBad("L1Loss: the label must have", () -> L1Loss.of().apply(normal(3, 3), column));
    assertBad("(4, 3)", () -> L2Loss.of().apply(normal(3, 4), normal(4, 3)));
  }

  @Test
  void aVectorOfWeightsLiesAlongTheBatch() {
    NDArray x = normal(3, 3);
    NDArray weights = vector(0, 1, 2);
    for (L2Loss loss : List.of(L2Loss.of(), L2Loss.of().batchAxis(-1))) {
      assertClose(loss.apply(x, x.neg()).mul(weights), loss.apply(x, x.neg(), weights));
    }
    var softmax = SoftmaxCrossEntropy.of();
    assertClose(softmax.apply(x, weights).mul(weights), softmax.apply(x, weights, weights));
    assertBad("a vector of 2", () -> L2Loss.of().apply(normal(2, 3), normal(2, 3), weights));
    assertBad("sample weights", () -> softmax.apply(x, weights, x));
  }

  @Test
  void aLabelOutsideTheClassesFailsTheResult() {
    NDArray x = normal(1, 3);
    assertFails("-1 or 1, but one is 0", HingeLoss.of(), x, vector(1, 0, -1));
    assertFails("0 or 1", LogisticLoss.of().binaryLabels(), x, vector(1, 0, -1));
    assertFails("from 0 to 1", SigmoidBinaryCrossEntropy.of(), x, vector(1, 0, Float.NaN));
    assertFails("from 0 to 1", KlDivergence.of(), x, vector(1, 1, -1));
    assertFails("at least 0", PoissonLoss.of(), x, vector(1, 0, -1));
    assertFails("-1 or 1", (a, y) -> CosineEmbeddingLoss.of().apply(a, a, y), x, vector(0));
    for (float label : new float[] {3, -1, 0.5f, Float.NaN}) {
      assertFails("from 0 to 2", SoftmaxCrossEntropy.of().ignoreLabel(-100), x, vector(label));
    }
    NDArray sequence = normal(1, 4, 3);
    assertFails("the blank", CtcLoss.of(), sequence, vector(0, 2).reshape(1, 2));
    assertFails("from 0 to 2", CtcLoss.of(), sequence, vector(-1, 0).reshape(1, 2));
  }

  @Test
  void scoresAreNotTakenForProbabilities() {
    assertFails(
        "probability", SigmoidBinaryCrossEntropy.of().fromProbabilities(), vector(2), vector(1));
    assertFails("rate", PoissonLoss.of().fromRates(), vector(-1), vector(1));
  }

  @Test
  void smoothingEqualsDenseLabelsThatAreSmoothed() {
    NDArray x = normal(3, 4);
    NDArray labels = vector(1, 3, 0);
    NDArray oneHot = Nn.oneHot(labels, 4);
    var plain = SoftmaxCrossEntropy.of();
    NDArray expected = plain.denseLabels().apply(x, oneHot.mul(0.8).add(0.05));
    assertClose(expected, plain.labelSmoothing(0.2).apply(x, labels));
    assertClose(expected, plain.labelSmoothing(0.2).denseLabels().apply(x, oneHot));
  }

  @Test
  void paddingChangesNeitherLossNorGradient() {
    NDArray x = normal(2, 3, 4);
    NDArray labels = NDArray.of(new long[] {0, 1, 2, 3, 2, 1}, 2, 3);
    NDArray padded = x.pad(1, 0, 2, Double.NaN);
    NDArray paddedLabels = labels.pad(1, 0, 2, -100);
    var plain = SoftmaxCrossEntropy.of().labelSmoothing(0.1);
    var ignoring = plain.ignoreLabel(-100);
    assertClose(plain.apply(x, labels), ignoring.apply(padded, paddedLabels));
    assertClose(
        gradient(plain, x, labels).pad(1, 0, 2, 0), gradient(ignoring, padded, paddedLabels));
  }

  @Test
  void extremePredictionsGiveFiniteResults() {
    NDArray far = vector(1e30f, -1e30f, 0);
    assertClose(
        vector(1, -1, -0.5f), gradient(SigmoidBinaryCrossEntropy.of(), far, vector(0, 1, 1)));
    assertClose(vector(1, -1, 0.5f), gradient(LogisticLoss.of(), far, vector(-1, 1, -1)));
    assertClose(vector(1, -1, 1), gradient(HuberLoss.of(), far, vector(0, 0, -1)));
    assertClose(
        vector(0, 0),
        SigmoidBinaryCrossEntropy.of().apply(vector(INFINITY, -INFINITY), vector(1, 0)));
    NDArray masked = vector(0, -INFINITY).reshape(1, 2);
    NDArray first = vector(1, 0).reshape(1, 2);
    for (Loss loss :
        List.of(SoftmaxCrossEntropy.of().denseLabels(), KlDivergence.of().fromScores(1))) {
      assertClose(vector(0), loss.apply(masked, first));
      assertClose(NDArray.zeros(1, 2), gradient(loss, masked, first));
    }
    Loss toOnes = (a, y) -> CosineEmbeddingLoss.of().apply(a, a.onesLike(), y);
    assertEquals(1, gradient(toOnes, NDArray.zeros(1, 3), vector(1)).isFinite().all().item());
  }

  @Test
  void halfPrecisionDoesNotOverflowOnTheWay() {
    NDArray x = vector(600, 0, 0, 0).reshape(1, 4).asType(DType.FLOAT16);
    assertClose(vector(45_000).asType(DType.FLOAT16), L2Loss.of().apply(x, x.zerosLike()));
  }

  @Test
  void theBlankMayBeAnyClass() {
    NDArray x = normal(1, 4, 3);
    assertClose(
        CtcLoss.of().apply(x, vector(0, 1, -1).reshape(1, 3)),
        CtcLoss.of()
            .blank(0)
            .apply(x.roll(1, 2), vector(1, 2, -1).reshape(1, 3), vector(4), null, null));
  }

  @Test
  void sdmlDependsOnDistancesAlone() {
    NDArray a = normal(4, 3).round();
    NDArray b = normal(4, 3).round();
    NDArray expected = SdmlLoss.of().apply(a, b);
    assertClose(expected, SdmlLoss.of().apply(a.add(10_000), b.add(10_000)));
    assertClose(expected, SdmlLoss.of().batchAxis(1).apply(a.transpose(), b.transpose()));
    assertBad("at least 2 samples", () -> SdmlLoss.of().apply(normal(1, 3), normal(1, 3)));
  }

  @Test
  void aBadSettingFailsWhereItIsSet() {
    assertBad("L1Loss: the weight", () -> L1Loss.of().weight(Double.NaN));
    assertBad("rho", () -> HuberLoss.of().rho(0));
    assertBad("smoothing", () -> SoftmaxCrossEntropy.of().labelSmoothing(1));
    assertBad("dense labels", () -> SoftmaxCrossEntropy.of().ignoreLabel(0).denseLabels());
    assertBad("margin", () -> CosineEmbeddingLoss.of().margin(2));
    assertBad("both", () -> SoftmaxCrossEntropy.of().axis(0).apply(normal(2, 2), vector(0, 1)));
  }
}
