package dev.hadron.suites.mxnet;

import static dev.hadron.suites.support.Checks.assertNear;

import com.fasterxml.jackson.databind.JsonNode;
import dev.hadron.Autograd;
import dev.hadron.NDArray;
import dev.hadron.gluon.loss.Loss;
import dev.hadron.gluon.loss.SoftmaxCrossEntropy;
import dev.hadron.suites.support.Recorded;
import dev.hadron.testing.EverySetup;
import dev.hadron.testing.Scoped;
import java.util.List;

/** The recorded cases whose settings Hadron's optimizers and loss have. */
@Scoped
class GluonCasesTest {
  private static final double GLUON_TOLERANCE = 2e-5;

  @EverySetup
  void softmaxCrossEntropy() {
    for (JsonNode each : Recorded.cases(Recorded.FOLDER.resolve("cross_entropy.jsonl"))) {
      SoftmaxCrossEntropy onAxis = SoftmaxCrossEntropy.of().axis(each.at("/args/axis").asInt(-1));
      Loss loss = each.at("/args/sparse_label").asBoolean(true) ? onAxis : onAxis.denseLabels();
      NDArray scores = Recorded.array(each.at("/inputs/pred"));
      scores.attachGrad();
      NDArray value =
          Autograd.record(() -> loss.apply(scores, Recorded.array(each.at("/inputs/label"))));
      Autograd.backward(List.of(value), List.of(Recorded.array(each.get("head"))));
      assertNear(
          Recorded.array(each.get("loss")),
          value,
          GLUON_TOLERANCE,
          "loss with " + each.get("args"));
      assertNear(
          Recorded.array(each.at("/gradients/pred")),
          scores.grad(),
          GLUON_TOLERANCE,
          "gradient with " + each.get("args"));
    }
  }
}
