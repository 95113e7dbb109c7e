package dev.hadron.gluon.zoo;

import static dev.hadron.gluon.nn.BlockChecks.assertRefused;
import static dev.hadron.gluon.nn.BlockChecks.noise;
import static dev.hadron.testing.ArrayAssertions.assertClose;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.hadron.NDArray;
import dev.hadron.NDArrays;
import dev.hadron.Shape;
import dev.hadron.gluon.Initializer;
import dev.hadron.testing.Scoped;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The suites compare ten of the networks with what MXNet recorded. */
@Scoped
class ZooModelTest {
  private static final String SMALL = "squeezenet1.1";

  @Test
  void everyNameBuildsAndAnotherListsThem() {
    assertEquals(34, ZooModel.names().size());
    assertRefused("resnet50_v1", () -> ZooModel.of("resnet50"));
    for (String name : ZooModel.names()) {
      try (var net = ZooModel.of(name, 7)) {
        assertTrue(net.output().toString().contains("weight' (7, "), name);
      }
    }
  }

  @ParameterizedTest
  @CsvSource({
    "resnet34_v1, 34",
    "resnet101_v2, 101",
    "resnet152_v1, 152",
    "vgg13, 13",
    "vgg16_bn, 16",
    "vgg19, 19",
    "densenet161, 161",
    "densenet169, 169",
    "densenet201, 201"
  })
  void aNetworkIsAsDeepAsItsNameSays(String name, long depth) {
    try (var net = ZooModel.of(name)) {
      assertEquals(
          depth,
          net.parameters().keySet().stream()
              .filter(key -> key.endsWith("weight") && !key.contains("downsample"))
              .count());
    }
  }

  @Test
  void olderFilesLoadByOrderAndANewOutputLeavesTheFeatures(@TempDir Path folder) {
    Path file = folder.resolve("net.params");
    try (var source = ZooModel.of(SMALL, 3);
        var net = ZooModel.of(SMALL, 3);
        var tuned = net.withNewOutput(2)) {
      NDArray image = noise(1, 3, 31, 31);
      source.initialize(Initializer.xavier());
      NDArray features = source.features().apply(image);
      NDArray scores = source.output().apply(features);
      var old = new LinkedHashMap<String, NDArray>();
      source
          .parameters()
          .forEach(
              (name, parameter) ->
                  old.put(
                      "arg:squeezenet0_conv"
                          + old.size() / 2
                          + (name.endsWith("bias") ? "_bias" : "_weight"),
                      parameter.data()));

      NDArrays.save(file, old.reversed());
      assertRefused("cannot be matched by their order", () -> net.loadMxnetParameters(file));
      NDArrays.save(file, old);
      net.loadMxnetParameters(file);
      assertClose(scores, net.apply(image));
      assertRefused("in the file", () -> tuned.loadMxnetParameters(file));
      source.saveParameters(file);
      net.loadMxnetParameters(file);

      tuned.initialize(Initializer.xavier());
      assertEquals(Shape.of(1, 2), tuned.apply(image).shape());
      assertClose(features, tuned.features().apply(image));
    }
  }
}
