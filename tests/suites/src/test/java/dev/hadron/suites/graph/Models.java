package dev.hadron.suites.graph;

import static dev.hadron.suites.support.Checks.assertNear;
import static org.junit.jupiter.api.Assertions.assertEquals;

import com.fasterxml.jackson.databind.JsonNode;
import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.NDArrays;
import dev.hadron.Shape;
import dev.hadron.gluon.Predictor;
import dev.hadron.gluon.SymbolBlock;
import dev.hadron.suites.support.Recorded;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.DoubleSupplier;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The models that MXNet exported and ran. The README beside them describes the files. */
final class Models {
  static final Path FOLDER = Recorded.FOLDER.resolve("models");
  private static final double TOLERANCE = 1e-4;

  private Models() {}

  static Stream<String> ofKind(String kind) {
    return Recorded.read(FOLDER.resolve("index.json"))
        .valueStream()
        .filter(model -> model.get("kind").asText().equals(kind))
        .map(model -> model.get("name").asText());
  }

  static Path symbol(Path folder) {
    Path plain = folder.resolve("model-symbol.json");
    return Files.exists(plain) ? plain : folder.resolve("model-symbol.json.gz");
  }

  static Path params(Path folder) {
    return folder.resolve("model-0000.params");
  }

  static Predictor predictor(String name) {
    return Predictor.load(symbol(FOLDER.resolve(name)), params(FOLDER.resolve(name)));
  }

  static SymbolBlock block(String name) {
    return SymbolBlock.load(symbol(FOLDER.resolve(name)), params(FOLDER.resolve(name)));
  }

  static Map<String, NDArray> inputs(Path folder) {
    return NDArrays.load(folder.resolve("inputs.params"));
  }

  static List<NDArray> inOrder(List<String> names, Map<String, NDArray> arrays) {
    return names.stream().map(arrays::get).toList();
  }

  static void assertOutputs(Path folder, List<NDArray> actual) {
    assertAllNear(List.copyOf(NDArrays.load(folder.resolve("outputs.params")).values()), actual);
  }

  static void assertAllNear(List<NDArray> expected, List<NDArray> actual) {
    assertEquals(expected.size(), actual.size(), "outputs");
    IntStream.range(0, expected.size())
        .forEach(i -> assertMatches(expected.get(i), actual.get(i), "output " + i));
  }

  static void assertMatches(NDArray expected, NDArray actual, String what) {
    assertEquals(expected.dtype(), actual.dtype(), what);
    assertNear(expected, actual, TOLERANCE, what);
  }

  /** A zoo model's parameters, by their names in its graph. */
  static Map<String, NDArray> zooParameters(Path folder) {
    JsonNode description = Recorded.read(folder.resolve("parameters.json"));
    var parameters = new LinkedHashMap<String, NDArray>();
    for (JsonNode parameter : description.get("parameters")) {
      String name = parameter.get("name").asText();
      Shape shape = shape(parameter.get("shape"));
      double scale =
          description.get("gain").asDouble()
              / Math.sqrt((double) shape.size() / (double) shape.get(0));
      DoubleUnaryOperator formula =
          name.endsWith("weight")
              ? u -> u * scale
              : name.endsWith("gamma") || name.endsWith("running_var")
                  ? u -> 1 + u / 4
                  : u -> u / 16;
      DoubleSupplier noise = noise(name);
      float[] values = new float[(int) shape.size()];
      for (int i = 0; i < values.length; i++) {
        values[i] = (float) formula.applyAsDouble(noise.getAsDouble());
      }
      parameters.put(parameter.get("graph_name").asText(), NDArray.of(values, shape.toArray()));
    }
    return parameters;
  }

  /** One of a zoo model's names for each parameter, in the order that MXNet saves them. */
  static List<String> zooNames(Path folder, String kind) {
    return Recorded.read(folder.resolve("parameters.json"))
        .get("parameters")
        .valueStream()
        .map(parameter -> parameter.get(kind).asText())
        .toList();
  }

  static NDArray zooInput(Shape shape) {
    NDArray tint =
        NDArray.of(
            DoubleStream.generate(noise("tint")).limit(shape.get(0) * shape.get(1)).toArray(),
            shape.get(0),
            shape.get(1),
            1,
            1);
    return NDArray.of(
            DoubleStream.generate(noise("data")).limit(shape.size()).toArray(), shape.toArray())
        .add(tint.mul(2))
        .asType(DType.FLOAT32);
  }

  /** SplitMix64, seeded with the name's FNV-1a hash. */
  private static DoubleSupplier noise(String name) {
    long seed = 0xcbf29ce484222325L;
    for (byte each : name.getBytes(StandardCharsets.UTF_8)) {
      seed = (seed ^ (each & 0xff)) * 0x100000001b3L;
    }
    var random = new SplittableRandom(seed);
    return () -> (random.nextLong() >>> 40) / 0x1p23 - 1;
  }

  static Shape shape(JsonNode sizes) {
    return Shape.of(sizes.valueStream().mapToLong(JsonNode::asLong).toArray());
  }
}
