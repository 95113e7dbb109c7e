package dev.hadron.gluon;

import static dev.hadron.testing.ArrayAssertions.assertClose;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.hadron.Autograd;
import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.gluon.nn.BatchNorm;
import dev.hadron.gluon.nn.Dense;
import dev.hadron.gluon.nn.Dropout;
import dev.hadron.gluon.nn.Sequential;
import dev.hadron.gluon.optim.Sgd;
import dev.hadron.ops.Sampling;
import dev.hadron.testing.Scoped;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Scoped
class BlockOptionsTest {
  private static Layer network(Layer features, int classes) {
    Layer net = Sequential.of(features, Dense.of(classes));
    net.initialize(Initializer.xavier());
    net.apply(NDArray.ones(2, 3));
    return net;
  }

  private static Layer features() {
    return Sequential.of(Dense.of(4), BatchNorm.of(), Dropout.of(0.5));
  }

  private static List<Double> values(Block<?, ?> block) {
    return block.parameters().values().stream()
        .flatMap(each -> Arrays.stream(each.data().toDoubleArray()).boxed())
        .toList();
  }

  @Test
  void freezingInsideAHybridizedBlockFixesWeightsAndStatisticsUntilItIsUndone() {
    Layer features = features();
    NDArray x = Sampling.normal(0, 1, Shape.of(8, 3));
    try (Layer net = network(features, 2);
        var trainer = new Trainer(net.parameters(), Sgd.of(0.1).weightDecay(0.1))) {
      net.hybridize();
      for (boolean isFrozen : List.of(false, true, false)) {
        features.setFrozen(isFrozen);
        List<Double> before = values(features);
        List<Double> whole = values(net);
        trainer.minimize(Autograd.record(() -> net.apply(x).square().mean()));
        assertEquals(isFrozen, before.equals(values(features)));
        assertNotEquals(whole, values(net));
      }
    }
  }

  @Test
  void aBlockThatIsFixedInPredictModeStillHasGradients() {
    try (Layer net = network(features(), 2)) {
      net.setFixedInPredictMode(true);
      NDArray x = Sampling.normal(0, 1, Shape.of(8, 3));
      NDArray y = Autograd.record(() -> net.apply(x));
      assertClose(net.apply(x), y);
      y.backward();
      assertTrue(net.parameters().get("0.0.weight").grad().norm().item() > 0);
    }
  }

  @Test
  void aHookSeesValuesEvenUnderAHybridizedBlock() {
    Layer features = features();
    try (Layer net = network(features, 2)) {
      net.hybridize();
      NDArray x = Sampling.normal(0, 1, Shape.of(2, 3));
      net.apply(x);
      var seen = new ArrayList<NDArray>();
      try (var _ = features.onForward((_, output) -> seen.add(output.copy()))) {
        net.apply(x);
      }
      net.apply(x);
      assertEquals(1, seen.size());
      assertClose(features.apply(x), seen.getFirst());
    }
  }

  @Test
  void weightsAreCopiedAndBlended() {
    try (Layer online = network(features(), 2);
        Layer target = Sequential.of(features(), Dense.of(2));
        Layer other = network(features(), 3)) {
      target.copyFrom(online);
      List<Double> before = values(online);
      assertEquals(before, values(target));
      online.parameters().values().forEach(parameter -> parameter.data().addInPlace(4));
      target.blendFrom(online, 0.25);
      assertArrayEquals(
          before.stream().mapToDouble(value -> value + 1).toArray(),
          values(target).stream().mapToDouble(value -> value).toArray(),
          1e-6);
      assertTrue(
          assertThrows(IllegalArgumentException.class, () -> target.copyFrom(other))
              .getMessage()
              .contains("'1.bias' (2) has shape (3)"));
    }
  }

  @Test
  void aFileLoadsInPartOrRenamedOnlyOnRequest(@TempDir Path folder) {
    Path file = folder.resolve("net.safetensors");
    Layer features = features();
    try (Layer saved = network(features, 2);
        Layer otherHead = network(features(), 5);
        Layer alone = features()) {
      saved.saveParameters(file);
      assertThrows(IllegalArgumentException.class, () -> otherHead.loadParameters(file));
      assertEquals(
          List.of("1.weight", "1.bias"),
          otherHead.loadParameters(file, Matching.strict().skipMisshapen()));
      assertThrows(
          IllegalArgumentException.class,
          () ->
              alone.loadParameters(
                  file, Matching.strict().ignoreExtra().allowMissing().rename(name -> "x" + name)));
      assertEquals(
          List.of(),
          alone.loadParameters(
              file,
              Matching.strict()
                  .ignoreExtra()
                  .rename(name -> name.startsWith("0.") ? name.substring(2) : "head." + name)));
      assertEquals(values(features), values(alone));
      saved.export(folder.resolve("net"), NDArray.ones(1, 3));
      saved.loadParameters(folder.resolve("net-0000.params"));
    }
  }

  @Test
  void theSummaryListsEachLayer() {
    Layer features = features();
    try (Layer net = network(features, 2)) {
      features.setFrozen(true);
      assertEquals(
          """
          Layer      Block      Output shape  Parameters
          ---------  ---------  ------------  ----------
          0.0        Dense      (5, 4)                16
          0.1        BatchNorm  (5, 4)                16
          0.2        Dropout    (5, 4)                 0
          1          Dense      (5, 2)                10
          ---------  ---------  ------------  ----------
          Total                                       42
          Trainable                                   10
          """,
          net.summary(NDArray.ones(5, 3)));
    }
  }

  @Test
  void unfreezingEitherEndLetsStatisticsMoveAgainButNeverByNaN() {
    Layer features = features();
    try (Layer net = network(features, 2)) {
      Parameter mean = net.parameters().get("0.1.running_mean");
      for (List<Layer> order : List.of(List.of(features, net), List.of(net, features))) {
        order.getFirst().setFrozen(true);
        order.getLast().setFrozen(false);
        double[] before = mean.data().toDoubleArray();
        Autograd.record(() -> net.apply(NDArray.ones(4, 3).mul(Double.NaN)));
        assertArrayEquals(before, mean.data().toDoubleArray());
        Autograd.record(() -> net.apply(NDArray.ones(4, 3)));
        assertFalse(Arrays.equals(before, mean.data().toDoubleArray()));
      }
    }
  }
}
