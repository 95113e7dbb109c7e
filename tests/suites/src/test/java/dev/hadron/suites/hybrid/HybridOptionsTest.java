package dev.hadron.suites.hybrid;

import static dev.hadron.suites.support.Checks.assertRefused;
import static dev.hadron.suites.support.Checks.assertValues;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import dev.hadron.Autograd;
import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.gluon.Hybridization;
import dev.hadron.gluon.Initializer;
import dev.hadron.gluon.Layer;
import dev.hadron.gluon.nn.BatchNorm;
import dev.hadron.gluon.nn.Dense;
import dev.hadron.gluon.nn.Dropout;
import dev.hadron.gluon.nn.Sequential;
import dev.hadron.ops.Sampling;
import dev.hadron.testing.Scoped;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

@Scoped
class HybridOptionsTest {
  private static final Hybridization CHECKED = Hybridization.of().checkAgainstEager();

  private static final class Scaling extends Layer {
    double factor = 2;

    @Override
    protected NDArray forward(NDArray x) {
      return x.mul(factor);
    }
  }

  @Test
  void theEagerCheckReportsAJavaVariableThatTracingFroze() {
    try (var block = new Scaling()) {
      block.hybridize(CHECKED);
      assertValues(block.apply(NDArray.ones(2)), 2, 2);
      block.factor = 3;
      assertRefused(
          IllegalStateException.class,
          () -> block.apply(NDArray.ones(2)),
          "Scaling",
          "output 0 is 2.0, and eagerly 3.0",
          "Java variables");
    }
  }

  @Test
  void theEagerCheckChangesNoRandomNumberStatisticOrGradient() {
    NDArray x = Sampling.normal(0, 1, Shape.of(8, 3));
    List<List<double[]>> results =
        Stream.of(Hybridization.of(), CHECKED)
            .map(
                options -> {
                  try (Layer net = Sequential.of(Dense.of(4), BatchNorm.of(), Dropout.of(0.5))) {
                    Sampling.seed(5);
                    net.initialize(Initializer.xavier());
                    net.hybridize(options);
                    Autograd.record(() -> net.apply(x));
                    NDArray y = Autograd.record(() -> net.apply(x).square());
                    y.backward();
                    return Stream.concat(
                            Stream.of(y),
                            net.parameters().values().stream()
                                .map(each -> each.isTrainable() ? each.grad() : each.data()))
                        .map(NDArray::toDoubleArray)
                        .toList();
                  }
                })
            .toList();
    assertArrayEquals(results.getFirst().toArray(), results.getLast().toArray());
  }
}
