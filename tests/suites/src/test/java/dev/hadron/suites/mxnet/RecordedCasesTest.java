package dev.hadron.suites.mxnet;

import static dev.hadron.suites.support.Checks.assertClose;
import static org.junit.jupiter.api.Assertions.assertEquals;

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
import dev.hadron.internal.ir.Op;
import dev.hadron.internal.ir.primitive.Window;
import dev.hadron.internal.ops.Ops;
import dev.hadron.internal.ops.nn.Convolution;
import dev.hadron.internal.ops.nn.Pooling;
import dev.hadron.internal.ops.nn.Sliding;
import dev.hadron.suites.support.Recorded;
import dev.hadron.testing.EverySetup;
import dev.hadron.testing.Scoped;
import java.util.Collections;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/** The recorded cases whose settings Hadron's optimizers, loss and layer operators have. */
@Scoped
class RecordedCasesTest {
  private static final double GLUON_TOLERANCE = 2e-5;

  @EverySetup
  void optimizers() {
    for (JsonNode each : Recorded.cases("optimizers.jsonl")) {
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
          assertClose(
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
    for (JsonNode each : Recorded.cases("cross_entropy.jsonl")) {
      SoftmaxCrossEntropy onAxis = SoftmaxCrossEntropy.of().axis(each.at("/args/axis").asInt(-1));
      Loss loss = each.at("/args/sparse_label").asBoolean(true) ? onAxis : onAxis.denseLabels();
      NDArray scores = Recorded.array(each.at("/inputs/pred"));
      scores.attachGrad();
      NDArray value =
          Autograd.record(() -> loss.apply(scores, Recorded.array(each.at("/inputs/label"))));
      Autograd.backward(List.of(value), List.of(Recorded.array(each.get("head"))));
      assertClose(
          Recorded.array(each.get("loss")),
          value,
          GLUON_TOLERANCE,
          "loss with " + each.get("args"));
      assertClose(
          Recorded.array(each.at("/gradients/pred")),
          scores.grad(),
          GLUON_TOLERANCE,
          "gradient with " + each.get("args"));
    }
  }

  @EverySetup
  void convolutionAndPooling() {
    for (JsonNode each : Recorded.cases("sliding_windows.jsonl")) {
      List<NDArray> inputs = each.get("inputs").valueStream().map(Recorded::array).toList();
      inputs.forEach(NDArray::attachGrad);
      NDArray output =
          Autograd.record(() -> Ops.applyAll(slidingOperator(each), inputs).getFirst());
      Autograd.backward(List.of(output), List.of(Recorded.array(each.get("headGrads").get(0))));
      assertWithinCaseTolerance(each, each.get("outputs").get(0), output);
      for (int i = 0; i < inputs.size(); i++) {
        assertWithinCaseTolerance(each, each.get("grads").get(i), inputs.get(i).grad());
      }
    }
  }

  private static Op slidingOperator(JsonNode json) {
    JsonNode attributes = json.get("attrs");
    int rank = json.at("/inputs/0/shape").size() - 2;
    BiFunction<String, Integer, List<Integer>> tuple =
        (name, fallback) -> {
          List<Integer> values =
              Stream.of(attributes.path(name).asText().split("\\D+"))
                  .filter(part -> !part.isEmpty())
                  .map(Integer::valueOf)
                  .toList();
          return values.isEmpty() ? Collections.nCopies(rank, fallback) : values;
        };
    var sliding =
        new Sliding(
            new Window(
                tuple.apply("kernel", 1), tuple.apply("stride", 1), tuple.apply("dilate", 1)),
            tuple.apply("pad", 0));
    if (json.get("op").asText().equals("Convolution")) {
      return new Convolution(sliding, attributes.path("num_group").asInt(1));
    }
    boolean excludesPadding = attributes.path("count_include_pad").asText().matches("[Ff]alse|0");
    return new Pooling(
        attributes.path("pool_type").asText("max").equals("max")
            ? Pooling.Kind.MAX
            : excludesPadding ? Pooling.Kind.AVERAGE_OF_DATA : Pooling.Kind.AVERAGE,
        sliding);
  }

  private static void assertWithinCaseTolerance(JsonNode json, JsonNode recorded, NDArray actual) {
    NDArray expected = Recorded.array(recorded);
    String id = json.get("id").asText();
    assertEquals(
        List.of(expected.dtype(), expected.shape()), List.of(actual.dtype(), actual.shape()), id);
    double[] wanted = expected.toDoubleArray();
    double[] values = actual.toDoubleArray();
    for (int i = 0; i < wanted.length; i++) {
      assertEquals(
          wanted[i],
          values[i],
          json.get("atol").asDouble() + json.get("rtol").asDouble() * Math.abs(wanted[i]),
          id);
    }
  }
}
