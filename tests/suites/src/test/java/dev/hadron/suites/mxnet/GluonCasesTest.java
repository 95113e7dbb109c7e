package dev.hadron.suites.mxnet;

import static dev.hadron.suites.support.Checks.assertNear;

import com.fasterxml.jackson.databind.JsonNode;
import dev.hadron.Autograd;
import dev.hadron.NDArray;
import dev.hadron.gluon.Parameter;
import dev.hadron.gluon.Trainer;
import dev.hadron.gluon.loss.Loss;
import dev.hadron.gluon.loss.SoftmaxCrossEntropy;
import dev.hadron.gluon.nn.Dense;
import dev.hadron.gluon.optim.Adam;
import dev.hadron.gluon.optim.Optimizer;
import dev.hadron.gluon.optim.Sgd;
import dev.hadron.suites.support.Recorded;
import dev.hadron.testing.EverySetup;
import dev.hadron.testing.Scoped;
import java.util.List;

/** The recorded cases whose settings Hadron's optimizers and loss have. */
@Scoped
class GluonCasesTest {
  private static final double GLUON_TOLERANCE = 2e-5;

  @EverySetup
  void optimizers() {
    for (JsonNode each : Recorded.cases(Recorded.FOLDER.resolve("optimizers.jsonl"))) {
      try (var holder = Dense.of(2).noBias();
          var trainer = new Trainer(holder.parameters(), optimizer(each))) {
        Parameter weight = holder.parameters().get("weight");
        weight.setData(Recorded.array(each.get("weight")));
        for (int step = 0; step < each.get("weights").size(); step++) {
          weight.grad().assign(Recorded.array(each.get("gradients").get(step)));
          trainer.step(Math.round(1 / each.at("/args/rescale_grad").asDouble(1)));
          NDArray expected =
              NDArray.of(
                  each.get("weights")
                      .get(step)
                      .valueStream()
                      .mapToDouble(JsonNode::asDouble)
                      .toArray());
          assertNear(
              expected,
              weight.data().reshape(-1),
              GLUON_TOLERANCE,
              each.get("optimizer") + " " + each.get("args"));
        }
      }
    }
  }

  private static Optimizer optimizer(JsonNode json) {
    JsonNode args = json.get("args");
    double decay = args.path("wd").asDouble(0);
    JsonNode bound = args.get("clip_gradient");
    if (json.get("optimizer").asText().equals("sgd")) {
      Sgd sgd =
          Sgd.of(args.path("learning_rate").asDouble(0.01))
              .momentum(args.path("momentum").asDouble(0))
              .weightDecay(decay);
      return bound == null ? sgd : sgd.clipGradient(bound.asDouble());
    }
    Adam adam = Adam.of(args.path("learning_rate").asDouble(0.001)).weightDecay(decay);
    adam =
        args.has("beta1")
            ? adam.betas(args.get("beta1").asDouble(), args.get("beta2").asDouble())
                .epsilon(args.get("epsilon").asDouble())
            : adam;
    return bound == null ? adam : adam.clipGradient(bound.asDouble());
  }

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
