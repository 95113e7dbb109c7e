package dev.hadron.gluon;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.hadron.Autograd;
import dev.hadron.Context;
import dev.hadron.GradientMode;
import dev.hadron.HadronException;
import dev.hadron.Memory;
import dev.hadron.NDArray;
import dev.hadron.Scope;
import dev.hadron.Shape;
import dev.hadron.TaskFailedException;
import dev.hadron.engine.Engine;
import dev.hadron.engine.Task;
import dev.hadron.gluon.loss.Loss;
import dev.hadron.gluon.loss.SoftmaxCrossEntropy;
import dev.hadron.gluon.nn.Activation;
import dev.hadron.gluon.nn.BatchNorm;
import dev.hadron.gluon.nn.Conv2D;
import dev.hadron.gluon.nn.Dense;
import dev.hadron.gluon.nn.Dropout;
import dev.hadron.gluon.nn.MaxPool2D;
import dev.hadron.gluon.nn.Sequential;
import dev.hadron.gluon.optim.Adam;
import dev.hadron.gluon.optim.Sgd;
import dev.hadron.internal.base.CallSite;
import dev.hadron.ops.Sampling;
import dev.hadron.testing.EverySetup;
import dev.hadron.testing.Scoped;
import dev.hadron.testing.Setup;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Scoped
class TrainerTest {
  private static final Loss LOSS = SoftmaxCrossEntropy.of();

  private static Layer classifier(boolean hybridized) {
    Sampling.seed(1);
    var net =
        Sequential.of(
            Conv2D.of(3, 3),
            BatchNorm.of(),
            Activation.relu(),
            MaxPool2D.of(2),
            Dropout.of(0.1),
            Dense.of(4));
    net.initialize(Initializer.xavier());
    net.hybridize(hybridized);
    return net;
  }

  private static void step(Layer net, Trainer trainer, NDArray x, long... labels) {
    try (var _ = Scope.open();
        var _ = Autograd.record()) {
      trainer.minimize(LOSS.apply(net.apply(x), NDArray.of(labels)).mean());
    }
  }

  private static long liveBytes() {
    Engine.get().waitAll();
    return Memory.stats(Context.cpu()).liveBytes();
  }

  private static Layer scale(double weight) {
    var net = Dense.of(1).inUnits(1).noBias();
    net.initialize(Initializer.constant(weight));
    return net;
  }

  private static double weightOf(Layer net) {
    return net.parameters().get("weight").data().item();
  }

  @Test
  void theFirstStepLeavesNoSecondCopyOfTheStateInTheCallersScope() {
    try (var net = Dense.of(100).inUnits(100).noBias();
        var trainer = new Trainer(net.parameters(), Adam.of(1e-3))) {
      net.initialize(Initializer.xavier());
      // Closed here, or a garbage collection could free them between the two counts.
      try (var _ = Scope.open()) {
        Autograd.record(() -> net.apply(NDArray.ones(1, 100)).sum()).backward();
      }
      long before = liveBytes();
      trainer.step(1);
      assertEquals(2 * 100 * 100 * Float.BYTES, liveBytes() - before);
    }
  }

  @EverySetup
  @Tag("slow")
  void liveBytesAreTheSameAfterStep10AndStep1000() {
    CallSite.enable(false); // the kit restores this; a thousand steps need no stack traces
    NDArray x = Sampling.normal(0, 1, Shape.of(2, 1, 8, 8));
    for (boolean hybridized : List.of(false, true)) {
      try (var net = classifier(hybridized);
          var trainer = new Trainer(net.parameters(), Adam.of(1e-3))) {
        IntStream.range(0, 10).forEach(_ -> step(net, trainer, x, 0, 3));
        long early = liveBytes();
        IntStream.range(10, 1000).forEach(_ -> step(net, trainer, x, 0, 3));
        assertEquals(early, liveBytes());
      }
    }
  }

  @Test
  void aClosedTrainerLeavesNothingBehind() {
    NDArray x = NDArray.ones(2, 1, 8, 8);
    try (var net = classifier(true)) {
      Set<Long> afterEachRound =
          IntStream.range(0, 20)
              .mapToObj(
                  _ -> {
                    try (var trainer = new Trainer(net.parameters(), Adam.of(1e-3))) {
                      step(net, trainer, x, 0, 3);
                    }
                    return liveBytes();
                  })
              .collect(Collectors.toSet());
      assertEquals(1, afterEachRound.size());
    }
  }

  /**
   * A run with a bad batch in it must end with the same bits as one without, so Adam's state and
   * count did not move.
   */
  @EverySetup
  void aBadBatchThrowsOnceAndChangesNothing() {
    NDArray x = Sampling.normal(0, 1, Shape.of(2, 6));
    for (boolean hybridized : List.of(false, true)) {
      List<float[]> weights =
          Stream.of(false, true)
              .map(
                  withBadBatch -> {
                    Sampling.seed(1);
                    try (var net = Sequential.of(Dense.of(5), Activation.tanh(), Dense.of(4));
                        var trainer = new Trainer(net.parameters(), Adam.of(0.1))) {
                      net.initialize(Initializer.xavier());
                      net.hybridize(hybridized);
                      step(net, trainer, x, 0, 1);
                      if (withBadBatch) {
                        var thrown =
                            assertThrows(
                                TaskFailedException.class, () -> step(net, trainer, x, 0, 4));
                        assertTrue(
                            thrown
                                .getMessage()
                                .startsWith(
                                    "SoftmaxCrossEntropy failed: an index or label must be a whole"
                                        + " number from 0 to 3, but one is 4"),
                            thrown.getMessage());
                        Engine.get().waitAll();
                      }
                      step(net, trainer, x, 2, 3);
                      return net.parameters().get("0.weight").data().toFloatArray();
                    }
                  })
              .toList();
      assertArrayEquals(weights.get(0), weights.get(1));
    }
  }

  @Test
  void minimizeTouchesOnlyItsOwnParametersAndLeavesTheRestOfTheTape() {
    try (var generator = scale(2);
        var critic = scale(3);
        var generatorTrainer = new Trainer(generator.parameters(), Sgd.of(1));
        var criticTrainer = new Trainer(critic.parameters(), Sgd.of(1));
        var _ = Autograd.record()) {
      NDArray fake = generator.apply(NDArray.ones(1, 1));
      criticTrainer.minimize(critic.apply(fake).sum());
      assertEquals(0, generator.parameters().get("weight").grad().item());
      generatorTrainer.minimize(critic.apply(fake).sum());
      assertEquals(List.of(1.0, 1.0), List.of(weightOf(critic), weightOf(generator)));
    }
  }

  @Test
  void aParameterThatTheLossDoesNotReachIsNotMovedByItsMomentum() {
    try (var a = scale(0);
        var b = scale(0);
        var trainer = new Trainer(Sequential.of(a, b).parameters(), Sgd.of(1).momentum(0.5));
        var _ = Autograd.record()) {
      NDArray x = NDArray.ones(1, 1);
      trainer.minimize(a.apply(x).add(b.apply(x)).sum());
      trainer.minimize(a.apply(x).sum());
      assertEquals(List.of(-2.5, -1.0), List.of(weightOf(a), weightOf(b)));
    }
  }

  @Test
  void gradientsAccumulateOnRequest() {
    try (var net = scale(0);
        var trainer = new Trainer(net.parameters(), Sgd.of(1))) {
      net.parameters().get("weight").setGradientMode(GradientMode.ADD);
      for (int round = 1; round <= 2; round++) {
        for (float x : new float[] {1, 5}) {
          Autograd.record(() -> net.apply(NDArray.of(new float[] {x}, 1, 1))).backward();
        }
        trainer.step(2);
        trainer.zeroGradients();
        assertEquals(-3.0 * round, weightOf(net));
      }
    }
  }

  @Test
  void misuseIsRefused() {
    try (var net = scale(1);
        var trainer = new Trainer(net.parameters(), Sgd.of(1))) {
      NDArray x = NDArray.ones(2, 1);
      assertTrue(
          assertThrows(IllegalStateException.class, () -> trainer.step(1))
              .getMessage()
              .contains("has a new gradient"));
      assertTrue(
          assertThrows(IllegalStateException.class, () -> trainer.minimize(net.apply(x).sum()))
              .getMessage()
              .contains("nothing was recorded"));
      assertTrue(
          assertThrows(
                  IllegalArgumentException.class,
                  () -> trainer.minimize(Autograd.record(() -> net.apply(x))))
              .getMessage()
              .contains("rank 0"));
      assertEquals(1, weightOf(net));
    }
  }

  @Test
  void anInterruptedStepIsNotAppliedAgain() {
    Setup.of("jvm")
        .call(
            () -> {
              try (var net = scale(0);
                  var trainer = new Trainer(net.parameters(), Sgd.of(1))) {
                Autograd.record(() -> net.apply(NDArray.ones(1, 1))).backward();
                var gate = new Semaphore(0);
                Engine.get()
                    .push(
                        Task.of("slow", gate::acquireUninterruptibly)
                            .writes(net.parameters().get("weight").grad().variable()));
                Thread.currentThread().interrupt();
                assertThrows(HadronException.class, () -> trainer.step(1));
                assertTrue(Thread.interrupted());
                gate.release();
                assertThrows(IllegalStateException.class, () -> trainer.step(1));
                assertEquals(-1, weightOf(net));
                return net;
              }
            });
  }
}
