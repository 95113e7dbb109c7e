package dev.hadron.gluon;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.hadron.Autograd;
import dev.hadron.Context;
import dev.hadron.DType;
import dev.hadron.GradientMode;
import dev.hadron.NDArray;
import dev.hadron.NDArrays;
import dev.hadron.TaskFailedException;
import dev.hadron.gluon.optim.Sgd;
import dev.hadron.testing.Scoped;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

@Scoped
class TrainerOptionsTest {
  /** Two vectors, each of which starts as (1, 1). */
  static final class Pair extends Layer {
    final Parameter weight = parameter("weight", Parameter.of(2));
    final Parameter bias = parameter("bias", Parameter.of(2));

    Pair() {
      initialize(Initializer.constant(1));
    }

    @Override
    protected NDArray forward(NDArray x) {
      return x.slice(0, 0, 2).mul(weight.data()).add(x.slice(0, 2, 4).mul(bias.data())).sum();
    }

    /** A loss whose gradients are these. */
    NDArray loss(float... gradients) {
      return Autograd.record(() -> apply(NDArray.of(gradients).asType(weight.data().dtype())));
    }

    void assertHolds(double... expected) {
      assertArrayEquals(
          expected, NDArrays.concat(List.of(weight.data(), bias.data()), 0).toDoubleArray(), 1e-6);
    }
  }

  @Test
  void aGroupHasItsOwnRateAndDecayAndFollowsTheSchedule() {
    try (var net = new Pair();
        var trainer = new Trainer(net.parameters(), Sgd.of(0.2).weightDecay(1))) {
      trainer.setGroup(net.parameters("b.*"), Sgd.of(0.02));
      trainer.setSchedule((base, _) -> base / 2);
      trainer.minimize(net.loss(1, 0, 1, 0));
      net.assertHolds(0.8, 0.9, 0.99, 1);
      assertThrows(
          IllegalStateException.class, () -> trainer.setGroup(net.parameters(), Sgd.of(1)));
      assertThrows(IllegalArgumentException.class, () -> net.parameters("gamma"));
    }
  }

  @Test
  void theJointNormIsClippedAfterDividingByTheBatchSize() {
    try (var net = new Pair();
        var trainer = new Trainer(net.parameters(), Sgd.of(1))) {
      trainer.setMaxGradientNorm(1);
      net.loss(3, 0, 0, 4).backward();
      trainer.step(10);
      net.assertHolds(0.7, 1, 1, 0.6);
      trainer.minimize(net.loss(3, 0, 0, 4));
      net.assertHolds(0.1, 1, 1, -0.2);
    }
  }

  @Test
  void accumulationUpdatesWithTheMeanAndLosesOnlyABadBatch() {
    try (var net = new Pair();
        var trainer = new Trainer(net.parameters(), Sgd.of(1))) {
      trainer.setAccumulation(2);
      for (int round = 0; round < 2; round++) {
        trainer.minimize(net.loss(1, 0, 0, 0));
        NDArray failing =
            Autograd.record(
                () -> net.apply(NDArray.ones(4).take(NDArray.of(new int[] {0, 1, 2, 9}), 0)));
        assertThrows(TaskFailedException.class, () -> trainer.minimize(failing));
        assertEquals(round, trainer.updates());
        trainer.minimize(net.loss(0, 0, 0, 2));
      }
      net.assertHolds(0, 1, 1, -1);
    }
  }

  @Test
  void float16KeepsSmallStepsAndGradientsAndPassesOverAnOverflow() {
    try (var net = new Pair();
        var trainer = new Trainer(net.parameters(), Sgd.of(1e4))) {
      net.cast(DType.FLOAT16);
      double scale = trainer.lossScale();
      trainer.minimize(net.loss(3, 0, 0, 0));
      net.assertHolds(1, 1, 1, 1);
      assertEquals(
          List.of(scale / 2, 0.0), List.of(trainer.lossScale(), (double) trainer.updates()));
      // Unscaled, this gradient would be zero in float16; and each step is below the weight's
      // precision.
      for (int step = 0; step < 100; step++) {
        trainer.minimize(Autograd.record(() -> net.loss(1e-4f, 0, 0, 0).mul(1e-4)));
      }
      assertEquals(0.99, net.weight.data().get(0).item(), 1e-3);
      net.weight.setData(NDArray.zeros(2));
      trainer.minimize(net.loss(0, 0, 0, 0));
      net.assertHolds(0, 0, 1, 1);
    }
  }

  @Test
  void stateFollowsACastAndAMove() {
    try (var net = new Pair();
        var trainer = new Trainer(net.parameters(), Sgd.of(0.1).momentum(0.5))) {
      trainer.minimize(net.loss(1, 0, 0, 0));
      net.cast(DType.FLOAT64);
      net.to(Context.cpu(1));
      trainer.minimize(Autograd.record(() -> net.apply(NDArray.zeros(4).to(Context.cpu(1)))));
      net.assertHolds(0.85, 1, 1, 1);
      assertEquals(
          List.of(DType.FLOAT64, Context.cpu(1)),
          List.of(net.bias.data().dtype(), net.bias.data().context()));
    }
  }

  @Test
  void accumulationLeavesAloneWhatAWindowDidNotUse() {
    try (var net = new Pair();
        var trainer = new Trainer(List.of(net), Sgd.of(1).momentum(0.5))) {
      trainer.setAccumulation(2);
      net.weight.setGradientMode(GradientMode.ADD);
      trainer.minimize(net.loss(1, 0, 1, 0));
      trainer.minimize(net.loss(1, 0, 1, 0));
      net.assertHolds(0, 1, 0, 1);
      IntStream.range(0, 2)
          .forEach(_ -> trainer.minimize(Autograd.record(() -> net.weight.data().sum().mul(0))));
      net.assertHolds(-0.5, 1, 0, 1);
      trainer.minimize(net.loss(0, 0, 0, 50));
      net.bias.setFrozen(true);
      trainer.minimize(net.loss(0, 0, 0, 0));
      net.bias.setFrozen(false);
      IntStream.range(0, 2).forEach(_ -> trainer.minimize(net.loss(0, 0, 0, 0)));
      assertEquals(1, net.bias.data().get(1).item());
    }
  }

  @Test
  void freezingBetweenStepsKeepsTheMasterWeights() {
    try (var net = new Pair();
        var trainer = new Trainer(net.parameters(), Sgd.of(1e-3))) {
      net.cast(DType.BFLOAT16);
      for (int step = 0; step < 50; step++) {
        trainer.minimize(net.loss(1, 0, 0, 0));
        net.setFrozen(true);
        net.setFrozen(false);
      }
      assertEquals(0.95, net.weight.data().get(0).item(), 4e-3);
    }
  }
}
