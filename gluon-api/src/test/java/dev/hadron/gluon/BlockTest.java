package dev.hadron.gluon;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.hadron.Autograd;
import dev.hadron.NDArray;
import dev.hadron.NDArrays;
import dev.hadron.Scope;
import dev.hadron.Shape;
import dev.hadron.gluon.nn.BatchNorm;
import dev.hadron.gluon.nn.Conv2D;
import dev.hadron.gluon.nn.Dense;
import dev.hadron.gluon.nn.Dropout;
import dev.hadron.gluon.nn.MaxPool2D;
import dev.hadron.gluon.nn.Sequential;
import dev.hadron.gluon.optim.Adam;
import dev.hadron.gluon.optim.Sgd;
import dev.hadron.ops.Sampling;
import dev.hadron.testing.Scoped;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;

@Scoped
class BlockTest {
  @TempDir Path folder;

  private static Sequential mlp(int hidden) {
    return Sequential.of(Dense.of(hidden), BatchNorm.of(), Sequential.of(Dense.of(2).noBias()));
  }

  private static Sequential used(Sequential net) {
    net.initialize(Initializer.xavier());
    net.apply(NDArray.ones(2, 5));
    return net;
  }

  @Test
  void parametersHaveGluonsNamesAndTakeTheirShapesFromTheFirstInput() {
    try (var net = used(mlp(3))) {
      assertEquals(
          List.of(
              "0.weight",
              "0.bias",
              "1.gamma",
              "1.beta",
              "1.running_mean",
              "1.running_var",
              "2.0.weight"),
          List.copyOf(net.parameters().keySet()));
      assertEquals(Shape.of(3, 5), net.parameters().get("0.weight").data().shape());
    }
  }

  @Test
  void parametersOutliveTheScopeOfTheFirstCall() {
    try (var net = mlp(3)) {
      try (var _ = Scope.open()) {
        used(net);
      }
      assertEquals(Shape.of(1, 2), net.apply(NDArray.ones(1, 5)).shape());
    }
  }

  @Test
  void xavierFillsItsRangeEvenly() {
    NDArray weight = Initializer.xavier().create(Shape.of(40, 30, 3, 3));
    double bound = Math.sqrt(6.0 / (70 * 9));
    assertEquals(bound, weight.abs().max().item(), bound / 100);
    assertEquals(bound * bound / 3, weight.square().mean().item(), bound * bound / 50);
  }

  @Test
  void errorsSayWhatIsMissingAndWhere() {
    try (var net = mlp(3)) {
      assertEquals(
          "parameter '0.weight' (3, ?) has no values. Call initialize or loadParameters on the"
              + " block first.",
          assertThrows(IllegalStateException.class, () -> net.apply(NDArray.ones(2, 5)))
              .getMessage());
      used(net);
      assertEquals(
          "FullyConnected: data (4, 3, 2) flattens to 6 features, but weight (3, 5) takes 5. Pass"
              + " data with 5 features; the first axis is the batch.\n"
              + "In Dense '0'.",
          assertThrows(IllegalArgumentException.class, () -> net.apply(NDArray.ones(4, 3, 2)))
              .getMessage());
    }
  }

  @Test
  void aBadSettingFailsWhereItIsSet() {
    List<Executable> settings =
        List.of(
            () -> Dense.of(0),
            () -> Conv2D.of(4, 3).stride(0),
            () -> Conv2D.of(4, 3).groups(3),
            () -> MaxPool2D.of(2).padding(2),
            () -> Dropout.of(1),
            () -> BatchNorm.of().epsilon(Double.NaN),
            () -> Sgd.of(-1),
            () -> Adam.of(1).betas(1, 0),
            () -> Parameter.of(-2));
    settings.forEach(setting -> assertThrows(IllegalArgumentException.class, setting));
  }

  @Test
  void loadedValuesSettleDeferredShapesAndSurviveInitialize() {
    Path file = folder.resolve("net.params");
    try (var saved = used(mlp(3));
        var loaded = mlp(3)) {
      saved.saveParameters(file);
      loaded.loadParameters(file);
      loaded.initialize(Initializer.constant(9));
      NDArray x = Sampling.normal(0, 1, Shape.of(2, 5));
      assertArrayEquals(saved.apply(x).toFloatArray(), loaded.apply(x).toFloatArray());
    }
  }

  @Test
  void aFileThatDoesNotMatchChangesNothingAndListsEveryProblem() {
    Path file = folder.resolve("net.params");
    NDArrays.save(
        file,
        new TreeMap<>(
            Map.of(
                "0.bias",
                NDArray.ones(3),
                "0.weight",
                NDArray.ones(4, 5),
                "extra",
                NDArray.ones(1))));
    try (var net = used(Sequential.of(Dense.of(3), Dense.of(1).noBias()))) {
      assertEquals(
          file
              + " does not match the block:\n"
              + "  parameter '0.weight' (3, 5) has shape (4, 5) in the file\n"
              + "  the block has no parameter 'extra'\n"
              + "  parameter '1.weight' (1, 3) is not in the file",
          assertThrows(IllegalArgumentException.class, () -> net.loadParameters(file))
              .getMessage());
      assertArrayEquals(new float[3], net.parameters().get("0.bias").data().toFloatArray());
    }
  }

  @Test
  void aTiedWeightIsListedAndUpdatedOnce() {
    Dense shared = Dense.of(1).noBias();
    try (var net = Sequential.of(shared, shared);
        var trainer = new Trainer(net.parameters(), Sgd.of(0.1))) {
      net.initialize(Initializer.constant(3));
      trainer.minimize(Autograd.record(() -> net.apply(NDArray.ones(1, 1)).sum()));
      assertEquals(Set.of("0.weight"), net.parameters().keySet());
      assertEquals(3 - 0.1 * 6, net.parameters().get("0.weight").data().item(), 1e-6);
    }
  }
}
