package dev.hadron.suites.hybrid;

import static dev.hadron.suites.support.Checks.assertValues;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.hadron.Autograd;
import dev.hadron.Context;
import dev.hadron.Memory;
import dev.hadron.NDArray;
import dev.hadron.NDArrays;
import dev.hadron.Scope;
import dev.hadron.engine.Engine;
import dev.hadron.engine.event.Activity;
import dev.hadron.engine.event.Allocation;
import dev.hadron.engine.event.EngineListener;
import dev.hadron.gluon.Initializer;
import dev.hadron.gluon.Layer;
import dev.hadron.gluon.Trainer;
import dev.hadron.gluon.nn.Activation;
import dev.hadron.gluon.nn.BatchNorm;
import dev.hadron.gluon.nn.Conv2D;
import dev.hadron.gluon.nn.Dense;
import dev.hadron.gluon.nn.Lambda;
import dev.hadron.gluon.nn.Sequential;
import dev.hadron.gluon.optim.Adam;
import dev.hadron.internal.dispatch.Modes;
import dev.hadron.internal.memory.Storage;
import dev.hadron.profiler.internal.trace.Exit;
import dev.hadron.testing.Scoped;
import dev.hadron.testing.Setup;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** What a hybridized block costs once it has settled, and when its shapes never do. */
@Scoped
class SteadyStateTest {
  @Test
  void aTrainingStepTakesNoMemoryFromTheSystem() {
    var fresh = new AtomicInteger();
    var reused = new AtomicInteger();
    EngineListener counter =
        new EngineListener() {
          @Override
          public @Nullable Exit onEnter(Activity activity) {
            return null;
          }

          @Override
          public void onAllocate(Allocation allocation) {
            (((Storage) allocation).isReused() ? reused : fresh).incrementAndGet();
          }
        };
    try (Layer net =
        Sequential.of(Conv2D.of(16, 3), BatchNorm.of(), Activation.relu(), Dense.of(10))) {
      net.initialize(Initializer.xavier());
      net.hybridize();
      NDArray x = NDArray.ones(8, 3, 20, 20);
      try (var trainer = new Trainer(net.parameters(), Adam.of(1e-3))) {
        // On the naive engine, what is live at each moment does not depend on the workers' pace.
        Runnable steps =
            () ->
                Setup.of("jvm")
                    .naive()
                    .call(
                        () -> {
                          for (int i = 0; i < 3; i++) {
                            try (var _ = Scope.open()) {
                              trainer.minimize(Autograd.record(() -> net.apply(x).mean()));
                            }
                          }
                          return x;
                        });
        steps.run();
        Engine.get().addListener(counter);
        steps.run();
      } finally {
        Engine.get().removeListener(counter);
      }
    }
    assertTrue(reused.get() > 0);
    assertEquals(0, fresh.get());
  }

  @Test
  void shapesThatKeepChangingRunEagerlyUntilOneRecurs() {
    var traces = new AtomicInteger();
    var runs = new AtomicInteger();
    try (Layer block =
        Lambda.of(
            x -> {
              runs.incrementAndGet();
              traces.addAndGet(Modes.current().trace() == null ? 0 : 1);
              return x.add(1).mul(2).sum();
            })) {
      block.hybridize();
      for (int length = 1; length <= 100; length++) {
        assertValues(block.apply(NDArray.ones(length)), 4 * length);
      }
      assertEquals(16, traces.get());

      for (int i = 0; i < 5; i++) {
        assertValues(block.apply(NDArray.ones(100)), 400);
      }
      assertEquals(17, traces.get());
      assertEquals(101, runs.get());
    }
  }

  @Test
  void anEagerCallLeavesOnlyItsOutputsAndHasGradients() {
    try (Layer block = Lambda.of(x -> x.shape().size() == 30 ? x : x.mul(x).mul(3))) {
      block.hybridize();
      IntStream.range(1, 20).forEach(length -> block.apply(NDArray.ones(length)).close());

      NDArray same = NDArray.ones(30);
      block.apply(same).close();
      assertValues(same.sum(), 30);

      NDArray x = NDArray.ones(1000);
      Engine.get().waitAll();
      long before = Memory.stats(Context.cpu()).liveBytes();
      block.apply(x).close();
      Engine.get().waitAll();
      assertTrue(Memory.stats(Context.cpu()).liveBytes() <= before);

      x.attachGrad();
      Autograd.record(() -> block.apply(x)).backward();
      assertValues(x.grad().sum(), 6000);
    }
  }

  @Test
  void aBlockThatReturnsItsStateAlwaysGivesCopies() {
    NDArray count = NDArray.zeros(2, 1);
    try (Layer block =
        Lambda.of(
            _ -> {
              count.addInPlace(1);
              return count.get(0);
            })) {
      block.hybridize();
      List<NDArray> counts =
          IntStream.range(1, 25).mapToObj(length -> block.apply(NDArray.ones(length))).toList();
      assertValues(NDArrays.concat(counts, 0), IntStream.range(1, 25).asDoubleStream().toArray());
    }
  }

  @Test
  void aBlockThatCannotBeTracedAlwaysFails() {
    try (Layer block = Lambda.of(x -> x.mul(x.max().item()))) {
      block.hybridize();
      for (int length = 1; length < 25; length++) {
        NDArray x = NDArray.ones(length);
        assertThrows(IllegalStateException.class, () -> block.apply(x));
      }
    }
  }
}
