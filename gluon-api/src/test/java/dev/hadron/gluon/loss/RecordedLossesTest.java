package dev.hadron.gluon.loss;

import static dev.hadron.testing.ArrayAssertions.assertClose;
import static org.junit.jupiter.api.Assertions.assertEquals;

import com.fasterxml.jackson.databind.JsonNode;
import dev.hadron.Autograd;
import dev.hadron.Context;
import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.gluon.Block;
import dev.hadron.gluon.RecordedJson;
import dev.hadron.testing.Scoped;
import dev.hadron.testing.Tolerance;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Values and gradients against MXNet's. */
@Scoped
class RecordedLossesTest {
  /** A recorded case as a block of its inputs, in order. */
  private static final class Case extends Block<List<NDArray>, NDArray> {
    private final JsonNode json;
    private final JsonNode args;
    private final List<String> names;

    Case(JsonNode json) {
      this.json = json;
      args = json.get("args");
      names = json.get("inputs").propertyStream().map(Map.Entry::getKey).toList();
    }

    List<NDArray> inputs(DType dtype) {
      return json.get("inputs")
          .valueStream()
          .map(x -> RecordedJson.array(x).asType(dtype))
          .toList();
    }

    @Override
    protected NDArray forward(List<NDArray> x) {
      NDArray weights =
          names.contains("sample_weight") ? x.get(names.indexOf("sample_weight")) : null;
      NDArray a = x.get(0);
      NDArray b = x.get(1);
      double margin = args.path("margin").asDouble(1);
      if (names.contains("pos_weight")) {
        return weighted(binary()).apply(a, b, weights, x.getLast());
      }
      if (names.contains("pred_lengths")) {
        return weighted(CtcLoss.of()).apply(a, b, x.get(2), x.get(3), weights);
      }
      return switch (json.get("class").asText()) {
        case "TripletLoss" -> weighted(TripletLoss.of().margin(margin)).apply(a, b, x.get(2));
        case "CosineEmbeddingLoss" -> {
          var loss = weighted(CosineEmbeddingLoss.of().margin(args.path("margin").asDouble(0)));
          // MXNet gives a column.
          yield (weights == null ? loss.apply(a, b, x.get(2)) : loss.apply(a, b, x.get(2), weights))
              .expandDims(1);
        }
        // MXNet gives the batch's mean.
        case "PoissonNLLLoss" -> call(poisson(), a, b, weights).mean().reshape(1);
        case "L1Loss" -> call(L1Loss.of(), a, b, weights);
        case "L2Loss" -> call(L2Loss.of(), a, b, weights);
        case "HuberLoss" -> call(HuberLoss.of().rho(args.path("rho").asDouble(1)), a, b, weights);
        case "HingeLoss" -> call(HingeLoss.of().margin(margin), a, b, weights);
        case "SquaredHingeLoss" -> call(HingeLoss.of().margin(margin).squared(), a, b, weights);
        case "LogisticLoss" ->
            call(
                ifSet("label_format", LogisticLoss.of(), LogisticLoss::binaryLabels),
                a,
                b,
                weights);
        case "SigmoidBinaryCrossEntropyLoss" -> call(binary(), a, b, weights);
        case "SoftmaxCrossEntropyLoss" -> call(softmax(), a, b, weights);
        case "KLDivLoss" ->
            call(
                ifSet("from_logits", KlDivergence.of(), loss -> loss.fromScores(axis())),
                a,
                b,
                weights);
        case "CTCLoss" -> call(CtcLoss.of(), a, b, weights);
        case "SDMLLoss" ->
            call(
                ifSet(
                    "smoothing_parameter",
                    SdmlLoss.of(),
                    loss -> loss.smoothing(args.get("smoothing_parameter").asDouble())),
                a,
                b,
                weights);
        default -> throw new AssertionError(json);
      };
    }

    private SigmoidBinaryCrossEntropy binary() {
      return ifSet(
          "from_sigmoid",
          SigmoidBinaryCrossEntropy.of(),
          SigmoidBinaryCrossEntropy::fromProbabilities);
    }

    private SoftmaxCrossEntropy softmax() {
      var loss =
          ifSet(
              "sparse_label",
              SoftmaxCrossEntropy.of().axis(axis()),
              SoftmaxCrossEntropy::denseLabels);
      return ifSet("from_logits", loss, SoftmaxCrossEntropy::fromLogProbabilities);
    }

    private PoissonLoss poisson() {
      return ifSet(
          "compute_full",
          ifSet("from_logits", PoissonLoss.of(), PoissonLoss::fromRates),
          PoissonLoss::full);
    }

    private int axis() {
      return args.path("axis").asInt(-1);
    }

    /** An argument is recorded only where it is not the default. */
    private <L> L ifSet(String argument, L loss, UnaryOperator<L> setting) {
      return args.has(argument) ? setting.apply(loss) : loss;
    }

    private <L extends WeightedLoss<L>> L weighted(L loss) {
      return loss.weight(args.path("weight").asDouble(1))
          .batchAxis(args.has("layout") ? 1 : args.path("batch_axis").asInt(0));
    }

    private <L extends LabeledLoss<L>> NDArray call(
        L loss, NDArray a, NDArray b, @Nullable NDArray weights) {
      return weights == null ? weighted(loss).apply(a, b) : weighted(loss).apply(a, b, weights);
    }
  }

  static Stream<Arguments> cases() {
    return RecordedJson.read("losses")
        .get("cases")
        .valueStream()
        .map(each -> Arguments.argumentSet(each.get("class") + " " + each.get("args"), each));
  }

  @ParameterizedTest
  @MethodSource("cases")
  void matchesEagerAndHybridized(JsonNode each) {
    RecordedJson.DEVICES.forEach(device -> assertMatchesOn(device, each));
  }

  private static void assertMatchesOn(Context device, JsonNode each) {
    for (boolean hybridized : new boolean[] {false, true}) {
      try (var block = new Case(each)) {
        block.hybridize(hybridized);
        List<NDArray> inputs = block.inputs(DType.FLOAT32).stream().map(x -> x.to(device)).toList();
        Map<String, JsonNode> gradients = new LinkedHashMap<>();
        each.path("gradients").forEachEntry(gradients::put);
        gradients.keySet().forEach(name -> inputs.get(block.names.indexOf(name)).attachGrad());
        NDArray loss = Autograd.record(() -> block.apply(inputs));
        assertEquals(device, loss.context());
        RecordedJson.assertMatches(each.get("loss"), loss, "The loss");
        if (!gradients.isEmpty()) {
          Autograd.backward(
              List.of(loss), List.of(RecordedJson.array(each.get("head")).to(device)));
        }
        gradients.forEach(
            (name, expected) ->
                RecordedJson.assertMatches(
                    expected,
                    inputs.get(block.names.indexOf(name)).grad(),
                    "The gradient of " + name));
      }
    }
  }

  @ParameterizedTest
  @MethodSource("cases")
  void keepsThePredictionsDtype(JsonNode each) {
    for (DType dtype : List.of(DType.FLOAT16, DType.FLOAT64)) {
      try (var block = new Case(each)) {
        assertClose(
            RecordedJson.array(each.get("loss")).asType(dtype),
            block.apply(block.inputs(dtype)),
            Tolerance.of(dtype == DType.FLOAT64 ? DType.FLOAT32 : dtype));
      }
    }
  }
}
