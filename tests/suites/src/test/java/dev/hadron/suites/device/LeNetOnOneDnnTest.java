package dev.hadron.suites.device;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.hadron.Autograd;
import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.engine.event.Activity;
import dev.hadron.gluon.Initializer;
import dev.hadron.gluon.nn.Activation;
import dev.hadron.gluon.nn.Conv2D;
import dev.hadron.gluon.nn.Dense;
import dev.hadron.gluon.nn.Flatten;
import dev.hadron.gluon.nn.MaxPool2D;
import dev.hadron.gluon.nn.Sequential;
import dev.hadron.ops.Sampling;
import dev.hadron.suites.support.Functions;
import dev.hadron.testing.Scoped;
import dev.hadron.testing.Setup;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Scoped
@Tag("dnnl")
class LeNetOnOneDnnTest {
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void everyConvolutionAndLargeProductRunsOnAnOptimizedImplementation(boolean hybridized) {
    assumeTrue(
        Setup.all().contains(Setup.of("dnnl")) || Boolean.getBoolean("hadron.test.requireAll"),
        "oneDNN does not load here");
    List<Activity> kernels;
    try (var net =
        Sequential.of(
            Conv2D.of(20, 5),
            Activation.relu(),
            MaxPool2D.of(2),
            Conv2D.of(50, 5),
            Activation.relu(),
            MaxPool2D.of(2),
            Flatten.of(),
            Dense.of(500),
            Activation.relu(),
            Dense.of(10))) {
      net.initialize(Initializer.xavier());
      net.hybridize(hybridized);
      NDArray images = Sampling.normal(0, 1, Shape.of(64, 1, 28, 28));
      kernels =
          Functions.activities(
              Activity.Kind.OPERATOR, () -> Autograd.record(() -> net.apply(images)).backward());
    }
    Map<String, Long> onOneDnn =
        kernels.stream()
            .filter(kernel -> implementation(kernel).matches("dnnl:\\w.*"))
            .collect(
                Collectors.groupingBy(
                    kernel -> kernel.details().get("kernel"), Collectors.counting()));
    // The images need no gradient, so only the second convolution has one for its data.
    assertEquals(
        Map.of(
            "Convolution",
            2L,
            "ConvolutionDataGradient",
            1L,
            "ConvolutionWeightGradient",
            2L,
            "matmul",
            6L,
            "Pooling",
            2L,
            "PoolingGradient",
            2L),
        onOneDnn);
    assertEquals(
        List.of(),
        kernels.stream()
            .filter(kernel -> implementation(kernel).matches(".*\\bref.*|jvm:matmul"))
            .toList());
  }

  private static String implementation(Activity kernel) {
    return kernel.details().get("implementation");
  }
}
