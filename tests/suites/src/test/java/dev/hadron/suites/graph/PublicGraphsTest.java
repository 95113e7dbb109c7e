package dev.hadron.suites.graph;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.hadron.NDArray;
import dev.hadron.gluon.Predictor;
import dev.hadron.gluon.SymbolBlock;
import dev.hadron.graph.InferredTypes;
import dev.hadron.graph.Symbol;
import dev.hadron.suites.support.Recorded;
import dev.hadron.testing.Scoped;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Graphs that other people saved, with MXNet 0.7 to 2.0. */
@Scoped
class PublicGraphsTest {
  private static final Path FOLDER = Path.of("../../../shared/reference/formats/public");

  @ParameterizedTest
  @ValueSource(
      strings = {
        "caffenet",
        "gluoncv_cifar_resnet20_v1",
        "gluoncv_mask_rcnn_resnet18_v1b",
        "gluoncv_se_resnext101_32x4d",
        "gluoncv_simple_pose_resnet18_v1b",
        "gluoncv_ssd_512_resnet50_v1",
        "gluonnlp_bert_qa",
        "inception_bn",
        "insightface_gender_age",
        "lstm_ptb",
        "mobileface_yolo3",
        "mtcnn_det1",
        "mtcnn_det2",
        "mtcnn_det3",
        "mxnet_save_000800",
        "sagemaker_gluon_mlp",
        "sagemaker_linear",
        "squeezenet_v1.1"
      })
  void loadsInfersAndRunsAsInMxnet(String name, @TempDir Path out) {
    assumeTrue(
        Files.isDirectory(FOLDER) || Boolean.getBoolean("hadron.test.requireAll"),
        "needs ../shared");
    Path folder = FOLDER.resolve(name);
    JsonNode recorded = Recorded.read(folder.resolve("shapes.json"));
    Symbol symbol = Symbol.load(Models.symbol(folder));
    assertAsRecorded(recorded, symbol);
    symbol.save(out.resolve("again.json"));
    assertAsRecorded(recorded, Symbol.load(out.resolve("again.json")));
    if (Files.exists(Models.params(folder))) {
      try (var predictor = Predictor.load(Models.symbol(folder), Models.params(folder));
          var block = SymbolBlock.load(Models.symbol(folder), Models.params(folder))) {
        List<NDArray> outputs = predictor.predict(Models.inputs(folder));
        Models.assertOutputs(folder, outputs);
        block.export(out.resolve("model"));
        RealMxnet.assertGives(outputs, out, Models.inputs(folder));
      }
    }
  }

  private static void assertAsRecorded(JsonNode recorded, Symbol symbol) {
    InferredTypes types =
        symbol.infer(
            recorded
                .get("inputs")
                .propertyStream()
                .collect(
                    Collectors.toMap(Map.Entry::getKey, input -> Models.shape(input.getValue()))));
    Map.of(
            "arguments",
            symbol.arguments(),
            "auxiliary_states",
            symbol.auxiliaryStates(),
            "outputs",
            symbol.outputs())
        .forEach(
            (kind, names) ->
                assertEquals(
                    recorded
                        .get(kind)
                        .valueStream()
                        .map(
                            each ->
                                each.get("name").asText()
                                    + Optional.of(Models.shape(each.get("shape"))))
                        .toList(),
                    names.stream().map(each -> each + types.shape(each)).toList(),
                    kind));
  }
}
