package dev.hadron.suites.graph;

import static dev.hadron.suites.support.Checks.assertValues;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.hadron.Autograd;
import dev.hadron.GradientMode;
import dev.hadron.NDArray;
import dev.hadron.NDArrays;
import dev.hadron.Scope;
import dev.hadron.gluon.Parameter;
import dev.hadron.gluon.Predictor;
import dev.hadron.gluon.SymbolBlock;
import dev.hadron.gluon.data.vision.Idx;
import dev.hadron.gluon.zoo.ZooModel;
import dev.hadron.graph.InferredTypes;
import dev.hadron.graph.Symbol;
import dev.hadron.internal.base.CallSite;
import dev.hadron.suites.support.Recorded;
import dev.hadron.suites.support.TestDevice;
import dev.hadron.testing.Scoped;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The models that MXNet exported give what it recorded. */
@Scoped
@Tag("any-device")
@Tag("slow")
class ReferenceModelsTest {
  private static final Path FASHION = Path.of("/usr/share/datasets/fashion-mnist");

  static Stream<String> stored() {
    return Models.ofKind("stored");
  }

  static Stream<String> withGradients() {
    return stored()
        .filter(name -> Files.exists(Models.FOLDER.resolve(name).resolve("grads.params")));
  }

  static Stream<String> zoo() {
    return Models.ofKind("formula");
  }

  private static SymbolBlock block(String name) {
    SymbolBlock block = Models.block(name);
    block.to(TestDevice.get());
    return block;
  }

  private static Predictor predictor(Path folder) {
    return Predictor.load(Models.symbol(folder), Models.params(folder), TestDevice.get());
  }

  private static void assertOutputs(Path folder, List<NDArray> outputs) {
    Models.assertOutputs(folder, TestDevice.found(outputs));
  }

  @BeforeEach
  void skipCallSites() {
    CallSite.enable(false);
  }

  @ParameterizedTest
  @MethodSource("stored")
  void aStoredModelMatchesInEveryWayOfRunningIt(String name) {
    Path folder = Models.FOLDER.resolve(name);
    Map<String, NDArray> inputs = TestDevice.place(Models.inputs(folder));
    try (var predictor = predictor(folder);
        var block = block(name)) {
      assertOutputs(folder, predictor.predict(inputs));
      assertOutputs(folder, block.apply(Models.inOrder(block.inputs(), inputs)));
      var all = new HashMap<>(inputs);
      block.parameters().forEach((key, parameter) -> all.put(key, parameter.data()));
      assertOutputs(folder, block.symbol().apply(all));
      try (var executor = block.symbol().bind(all)) {
        assertOutputs(folder, executor.forward(false));
      }
      JsonNode listed =
          Recorded.read(Models.FOLDER.resolve("index.json"))
              .valueStream()
              .filter(model -> model.get("name").asText().equals(name))
              .findFirst()
              .orElseThrow();
      assertEquals(
          listed.get("output_names").valueStream().map(JsonNode::asText).toList(),
          block.symbol().outputs());
    }
  }

  @ParameterizedTest
  @MethodSource("stored")
  void aStoredModelIsWrittenBackWhole(String name, @TempDir Path out) {
    Path folder = Models.FOLDER.resolve(name);
    try (var block = block(name)) {
      block.export(out.resolve("model"));
      Symbol written = Symbol.load(Models.symbol(out));
      assertEquals(block.symbol().arguments(), written.arguments());
      assertEquals(block.symbol().internals(), written.internals());
    }
    assertEquals(
        NDArrays.load(Models.params(folder)).keySet(), NDArrays.load(Models.params(out)).keySet());
    try (var predictor = predictor(out)) {
      List<NDArray> outputs = predictor.predict(Models.inputs(folder));
      assertOutputs(folder, outputs);
      RealMxnet.assertGives(outputs, out, Models.inputs(folder));
    }
  }

  @ParameterizedTest
  @MethodSource("stored")
  void theParametersShapesFollowFromTheInputs(String name) {
    Path folder = Models.FOLDER.resolve(name);
    Map<String, NDArray> inputs = Models.inputs(folder);
    InferredTypes types =
        Symbol.load(Models.symbol(folder))
            .infer(
                inputs.keySet().stream()
                    .collect(Collectors.toMap(key -> key, key -> inputs.get(key).shape())),
                inputs.keySet().stream()
                    .collect(Collectors.toMap(key -> key, key -> inputs.get(key).dtype())));
    assertEquals(List.of(), types.unknown());
    NDArrays.load(Models.params(folder))
        .forEach(
            (key, array) ->
                assertEquals(
                    Optional.of(array.shape()), types.shape(key.substring("arg:".length())), key));
  }

  @ParameterizedTest
  @MethodSource("withGradients")
  void aTrainingPassMatchesAsABlockAndAsAnExecutor(String name) {
    Path folder = Models.FOLDER.resolve(name);
    Map<String, NDArray> recorded = NDArrays.load(folder.resolve("grads.params"));
    List<NDArray> headGradients =
        List.copyOf(TestDevice.place(section(recorded, "head:")).values());
    Set<String> graded = section(recorded, "grad:").keySet();
    try (var block = block(name)) {
      var arrays = new HashMap<>(TestDevice.place(Models.inputs(folder)));
      arrays.forEach(
          (key, input) ->
              Optional.of(input).filter(_ -> graded.contains(key)).ifPresent(NDArray::attachGrad));
      block.parameters().forEach((key, parameter) -> arrays.put(key, parameter.data()));
      Map<String, NDArray> copies =
          arrays.keySet().stream()
              .collect(Collectors.toMap(key -> key, key -> arrays.get(key).copy()));

      List<NDArray> outputs =
          Autograd.record(() -> block.apply(Models.inOrder(block.inputs(), arrays)));
      Autograd.backward(outputs, headGradients);
      assertPass(recorded, outputs, key -> arrays.get(key).grad(), arrays::get);

      try (var executor =
          block
              .symbol()
              .bind(
                  copies,
                  graded.stream().collect(Collectors.toMap(key -> key, _ -> GradientMode.WRITE)))) {
        List<NDArray> results = executor.forward(true);
        executor.backward(headGradients);
        assertPass(recorded, results, executor::grad, copies::get);
      }
    }
  }

  private static void assertPass(
      Map<String, NDArray> recorded,
      List<NDArray> outputs,
      Function<String, NDArray> gradient,
      Function<String, NDArray> state) {
    Models.assertAllNear(
        List.copyOf(section(recorded, "train:").values()), TestDevice.found(outputs));
    section(recorded, "grad:")
        .forEach(
            (key, expected) ->
                Models.assertMatches(
                    expected, TestDevice.found(gradient.apply(key)), "gradient of " + key));
    section(recorded, "aux:")
        .forEach(
            (key, expected) ->
                Models.assertMatches(expected, TestDevice.found(state.apply(key)), key));
  }

  private static Map<String, NDArray> section(Map<String, NDArray> file, String prefix) {
    var section = new TreeMap<String, NDArray>();
    file.keySet().stream()
        .filter(key -> key.startsWith(prefix))
        .forEach(key -> section.put(key.substring(prefix.length()), file.get(key)));
    return section;
  }

  @Tag("slow-alone")
  @ParameterizedTest
  @MethodSource("zoo")
  void aZooModelMatchesAsABlockAsAPredictorAndBuiltOfLayers(String name) {
    Path folder = Models.FOLDER.resolve(name);
    NDArray data =
        TestDevice.place(
            Models.zooInput(
                Models.shape(Recorded.read(folder.resolve("parameters.json")).get("input_shape"))));
    try (var block =
            Scope.call(
                () ->
                    SymbolBlock.of(
                        Symbol.load(Models.symbol(folder)),
                        TestDevice.place(Models.zooParameters(folder))));
        var predictor = Predictor.of(block)) {
      assertOutputs(folder, block.apply(List.of(data)));
      assertOutputs(folder, List.of(predictor.predict(data)));
      assertBuiltAlike(folder, block, data);
    }
  }

  private static void assertBuiltAlike(Path folder, SymbolBlock loaded, NDArray data) {
    try (var built = ZooModel.of(folder.getFileName().toString().substring("zoo_".length()))) {
      Map<String, Parameter> parameters = built.parameters();
      assertEquals(Models.zooNames(folder, "name"), List.copyOf(parameters.keySet()));
      Map<String, Parameter> values = loaded.parameters();
      Iterator<String> graphNames = Models.zooNames(folder, "graph_name").iterator();
      parameters.values().forEach(each -> each.setData(values.get(graphNames.next()).data()));
      built.hybridize();
      assertOutputs(folder, List.of(built.apply(data)));
    }
  }

  @Test
  void leNetClassifiesEveryTestImageAsMxnetDid() {
    assumeTrue(
        Files.isDirectory(FASHION) || Boolean.getBoolean("hadron.test.requireAll"),
        "needs Debian's dataset-fashion-mnist");
    NDArray images = Idx.read(FASHION.resolve("t10k-images-idx3-ubyte.gz")).expandDims(1).div(255);
    try (var predictor = predictor(Models.FOLDER.resolve("lenet_fashion"))) {
      NDArray classes =
          NDArrays.concat(
              images.split(20, 0).stream()
                  .map(batch -> TestDevice.found(predictor.predict(batch)).argmax(1))
                  .toList(),
              0);
      assertValues(
          classes
              .eq(TestDevice.place(Idx.read(FASHION.resolve("t10k-labels-idx1-ubyte.gz"))))
              .sum(),
          8808);
      assertEquals(
          Recorded.read(Models.FOLDER.resolve("lenet_fashion/test_set.json"))
              .get("predictions")
              .asText(),
          Arrays.stream(classes.toLongArray())
              .mapToObj(Long::toString)
              .collect(Collectors.joining()));
    }
  }
}
