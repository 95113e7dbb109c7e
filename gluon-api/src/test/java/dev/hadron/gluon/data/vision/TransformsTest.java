package dev.hadron.gluon.data.vision;

import static dev.hadron.gluon.data.Failures.assertFails;
import static dev.hadron.testing.ArrayAssertions.assertClose;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.Operators;
import dev.hadron.Shape;
import dev.hadron.gluon.RecordedJson;
import dev.hadron.gluon.data.Batch;
import dev.hadron.gluon.data.DataLoader;
import dev.hadron.gluon.data.Dataset;
import dev.hadron.gluon.data.vision.Transforms.Zoom;
import dev.hadron.ops.Images;
import dev.hadron.ops.Images.Interpolation;
import dev.hadron.ops.Sampling;
import dev.hadron.testing.Scoped;
import dev.hadron.testing.Tolerance;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

@Scoped
class TransformsTest {
  private static final JsonNode RECORDED = RecordedJson.read("transforms");

  private static NDArray array(JsonNode json) {
    return RecordedJson.array(json).asType(json.has("dtype") ? DType.UINT8 : DType.FLOAT32);
  }

  private static NDArray noise(long... shape) {
    return Sampling.randint(0, 256, Shape.of(shape)).asType(DType.UINT8);
  }

  private static double[] numbers(JsonNode json) {
    return (json.isArray() ? json.valueStream() : Stream.of(json))
        .mapToDouble(JsonNode::asDouble)
        .toArray();
  }

  private static UnaryOperator<NDArray> transform(JsonNode recorded) {
    JsonNode args = recorded.get("args");
    JsonNode size = args.path("size");
    int width = size.path(0).asInt(size.asInt());
    int height = size.path(1).asInt(size.asInt());
    Interpolation interpolation =
        List.of(Interpolation.values()).get(args.path("interpolation").asInt(1));
    double factor = args.path("min_factor").asDouble();
    return switch (recorded.path("class").asText(recorded.path("op").asText())) {
      case "Cast" -> Transforms.cast(DType.FLOAT32);
      case "ToTensor" -> Transforms.toTensor();
      case "Normalize" -> Transforms.normalize(numbers(args.get("mean")), numbers(args.get("std")));
      case "Resize" ->
          args.has("keep_ratio")
              ? Transforms.resizeShorterSide(width)
              : Transforms.resize(width, height, interpolation);
      case "CenterCrop" -> Transforms.centerCrop(width, height);
      case "CropResize" ->
          Transforms.compose(
              Transforms.crop(
                  args.get("x").asInt(),
                  args.get("y").asInt(),
                  args.get("width").asInt(),
                  args.get("height").asInt()),
              width == 0 ? image -> image : Transforms.resize(width, height, interpolation));
      case "Rotate" ->
          Transforms.rotate(
              args.get("rotation_degrees").asDouble(),
              args.has("zoom_in") ? Zoom.IN : args.has("zoom_out") ? Zoom.OUT : Zoom.NONE);
      case "Compose" ->
          args.get("transforms")
              .valueStream()
              .map(TransformsTest::transform)
              .reduce((a, b) -> Transforms.compose(a, b))
              .orElseThrow();
      case "flip_left_right" -> Transforms.randomFlipLeftRight(1);
      case "flip_top_bottom" -> Transforms.randomFlipTopBottom(1);
      case "random_brightness" -> Transforms.randomBrightness(factor, factor);
      case "random_contrast" -> Transforms.randomContrast(factor, factor);
      case "random_saturation" -> Transforms.randomSaturationAsMxnet(factor, factor);
      case "random_hue" -> Transforms.randomHue(factor, factor);
      case "adjust_lighting" ->
          image ->
              Operators.invoke(
                      "_image_adjust_lighting",
                      Map.of("alpha", args.get("alpha").toString()),
                      List.of(image))
                  .getFirst();
      default -> throw new AssertionError(recorded.toString());
    };
  }

  static Stream<JsonNode> cases() {
    return Stream.of("cases", "fixed_draws").flatMap(name -> RECORDED.get(name).valueStream());
  }

  @ParameterizedTest(name = "case {index}")
  @MethodSource("cases")
  void matchesMxnet(JsonNode recorded) {
    NDArray expected = array(recorded.get("output"));
    NDArray actual =
        transform(recorded)
            .apply(array(RECORDED.get("images").get(recorded.get("image").asText())));
    double bytesOff = recorded.path("op").asText().startsWith("flip") ? 0 : 1;
    assertClose(
        expected,
        actual,
        new Tolerance(
            0,
            expected.dtype() == DType.UINT8
                ? bytesOff
                : RecordedJson.tolerance(expected.abs().max().item())));
  }

  @Test
  void cutsAgreeWithTheOperators() {
    Sampling.seed(1);
    var random = new SplittableRandom(1);
    NDArray images = noise(2, 9, 13, 3).asType(DType.FLOAT32);
    for (int trial = 0; trial < 15; trial++) {
      int x = random.nextInt(13);
      int y = random.nextInt(9);
      int width = random.nextInt(1, 14 - x);
      int height = random.nextInt(1, 10 - y);
      int newWidth = random.nextInt(1, 20);
      int newHeight = random.nextInt(1, 20);
      assertClose(
          Images.resize(
              Images.crop(images, x, y, width, height), newWidth, newHeight, Interpolation.LINEAR),
          new Raster(images).cut(() -> Window.of(x, y, width, height), newWidth, newHeight),
          new Tolerance(0, RecordedJson.tolerance(255)));
    }
  }

  @Test
  void aPaddedCropReachesEveryPlaceAndEachImageHasItsOwn() {
    Sampling.seed(1);
    NDArray images = NDArray.of(new byte[] {1, 2, 3, 4}, 1, 2, 2, 1).tile(200, 1, 1, 1);
    NDArray crops = Transforms.randomCrop(2, 2, 1).apply(images);
    assertEquals(images.dtype(), crops.dtype());
    long[] digits =
        crops
            .reshape(200, 4)
            .asType(DType.INT64)
            .mul(NDArray.of(new long[] {1000, 100, 10, 1}))
            .sum(1)
            .toLongArray();
    assertArrayEquals(
        new long[] {1, 12, 20, 103, 300, 1234, 2040, 3400, 4000},
        Arrays.stream(digits).distinct().sorted().toArray());
  }

  @Test
  void aResizedCropKeepsToItsArea() {
    Sampling.seed(1);
    NDArray ramp =
        NDArray.arange(100).asType(DType.FLOAT32).reshape(1, 1, 100, 1).tile(50, 100, 1, 1);
    NDArray crops = Transforms.randomResizedCrop(100, 1, 0.25, 0.64, 1, 1).apply(ramp);
    NDArray widths = crops.max(1, 2, 3).sub(crops.min(1, 2, 3)).add(1);
    assertTrue(widths.min().item() >= 50 && widths.max().item() <= 80 && widths.std().item() > 5);
  }

  @Test
  void augmentationRepeatsWhateverTheWorkers() {
    Sampling.seed(1);
    Dataset images =
        Dataset.of(noise(1, 8, 8, 3).tile(8, 1, 1, 1))
            .transformData(
                Transforms.compose(
                    Transforms.randomResizedCrop(6, 6), Transforms.randomFlipLeftRight()))
            .mapData(
                Transforms.compose(
                    Transforms.randomColorJitter(0.4, 0.4, 0.4, 0.1),
                    Transforms.randomLighting(0.1),
                    Transforms.randomGray(0.3),
                    Transforms.toTensor(),
                    Transforms.randomRotation(-10, 10, Zoom.NONE)));
    IntFunction<List<String>> run =
        workers -> {
          var seen = new ArrayList<String>();
          for (Batch batch : DataLoader.of(images, 2).seed(3).prefetch(workers)) {
            batch
                .data()
                .split(2, 0)
                .forEach(image -> seen.add(Arrays.toString(image.toFloatArray())));
          }
          return seen;
        };
    assertEquals(run.apply(0), run.apply(4));
    assertEquals(8, Set.copyOf(run.apply(1)).size());
  }

  @Test
  void lightingShiftsEachImageByOneColourAndGrayLeavesNone() {
    Sampling.seed(1);
    NDArray lit = Transforms.randomLighting(0.1).apply(NDArray.zeros(2, 2, 2, 3));
    assertClose(lit.max(1, 2), lit.min(1, 2));
    assertNotEquals(lit.get(0).sum().item(), lit.get(1).sum().item());
    NDArray gray = Transforms.randomGray(1).apply(noise(2, 2, 3));
    assertClose(gray.max(2), gray.min(2));
  }

  @Test
  void saturationMovesAwayFromTheWholeGray() {
    NDArray pixels = NDArray.of(new float[] {100, 0, 0, 50, 50, 50}, 1, 2, 3);
    assertClose(
        NDArray.of(new float[] {170.1f, -29.9f, -29.9f, 50, 50, 50}, 1, 2, 3),
        Transforms.randomSaturation(2, 2).apply(pixels));
  }

  @Test
  void mistakesAreExplained() {
    assertFails(IllegalArgumentException.class, () -> Transforms.resize(0, 1), "width");
    assertFails(
        IllegalArgumentException.class, () -> Transforms.randomFlipLeftRight(2), "probability");
    assertFails(
        IllegalArgumentException.class, () -> Transforms.randomContrast(2, 1), "least contrast");
    assertFails(
        IllegalArgumentException.class,
        () -> Transforms.crop(3, 0, 2, 2).apply(noise(4, 4, 1)),
        "4 by 4");
    assertFails(
        IllegalArgumentException.class,
        () -> Transforms.centerCrop(2, 2).apply(noise(4, 4)),
        "(4, 4)");
    assertFails(
        IllegalArgumentException.class,
        () -> Transforms.rotate(5, Zoom.IN).apply(noise(4, 4, 3)),
        "toTensor");
  }

  @Test
  void aTransformOnTheWrongSideOfToTensorSaysSo() {
    NDArray image = NDArray.ones(12, 10, 3);
    NDArray tensor = Transforms.toTensor().apply(image);
    for (UnaryOperator<NDArray> geometry :
        List.of(
            Transforms.resize(8, 8),
            Transforms.resize(8, 8, Interpolation.NEAREST),
            Transforms.randomResizedCrop(8, 8),
            Transforms.randomFlipLeftRight())) {
      assertTrue(
          assertThrows(IllegalArgumentException.class, () -> geometry.apply(tensor))
              .getMessage()
              .contains("before toTensor"));
    }
    assertTrue(
        assertThrows(IllegalArgumentException.class, () -> Transforms.normalize(0, 1).apply(image))
            .getMessage()
            .contains("after toTensor"));
  }
}
