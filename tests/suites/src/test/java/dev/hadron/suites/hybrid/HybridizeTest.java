package dev.hadron.suites.hybrid;

import static dev.hadron.suites.support.Checks.assertNear;
import static dev.hadron.suites.support.Checks.assertRefused;
import static dev.hadron.suites.support.Checks.assertValues;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.hadron.Autograd;
import dev.hadron.NDArray;
import dev.hadron.NDArrays;
import dev.hadron.Scope;
import dev.hadron.Shape;
import dev.hadron.TaskFailedException;
import dev.hadron.engine.Engine;
import dev.hadron.engine.event.Activity;
import dev.hadron.engine.event.Allocation;
import dev.hadron.engine.event.EngineListener;
import dev.hadron.gluon.Block;
import dev.hadron.gluon.Initializer;
import dev.hadron.gluon.Layer;
import dev.hadron.gluon.Parameter;
import dev.hadron.gluon.Trainer;
import dev.hadron.gluon.nn.Activation;
import dev.hadron.gluon.nn.BatchNorm;
import dev.hadron.gluon.nn.Conv2D;
import dev.hadron.gluon.nn.Dense;
import dev.hadron.gluon.nn.Dropout;
import dev.hadron.gluon.nn.MaxPool2D;
import dev.hadron.gluon.nn.Sequential;
import dev.hadron.gluon.optim.Adam;
import dev.hadron.ops.Sampling;
import dev.hadron.profiler.internal.trace.Exit;
import dev.hadron.suites.support.Functions;
import dev.hadron.testing.EverySetup;
import dev.hadron.testing.Scoped;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

@Scoped
class HybridizeTest {
  private record Pair(NDArray first, List<NDArray> rest, double scale) {}

  private static List<String> kernels(Runnable work) {
    return Functions.activities(Activity.Kind.OPERATOR, work).stream().map(Activity::name).toList();
  }

  @Test
  void aPointwiseChainIsOneKernelAndSoIsItsGradient() {
    Block<NDArray, NDArray> block =
        Functions.block(true, x -> x.mul(0.5).mul(x.add(x.square()).tanh().add(1)));
    NDArray x = NDArray.ones(100);
    x.attachGrad();
    assertEquals(List.of("mul+square+add+tanh"), kernels(() -> block.apply(x)));
    NDArray y = Autograd.record(() -> block.apply(x));
    assertEquals(
        1, kernels(y::backward).stream().filter(name -> name.startsWith("_backward_")).count());
  }

  @Test
  void repeatedAndUnusedWorkIsDropped() {
    Block<NDArray, NDArray> block =
        Functions.block(
            true,
            x -> {
              x.cumsum(0);
              return x.sum(0).add(x.sum(0));
            });
    NDArray x = NDArray.ones(3, 2);
    assertEquals(List.of("sum", "add"), kernels(() -> assertValues(block.apply(x), 6, 6)));
  }

  @Test
  void temporariesShareAnArenaByLifetime() {
    Block<NDArray, NDArray> chain =
        Functions.block(
            true, x -> Stream.iterate(x, y -> y.cumsum(0)).skip(20).findFirst().orElseThrow());
    NDArray x = NDArray.zeros(1024);
    var allocated = new CopyOnWriteArrayList<Long>();
    var listener =
        new EngineListener() {
          @Override
          public Exit onEnter(Activity activity) {
            return null;
          }

          @Override
          public void onAllocate(Allocation allocation) {
            allocated.add(allocation.requestedBytes());
          }
        };
    Engine.get().addListener(listener);
    chain.apply(x);
    Engine.get().removeListener(listener);
    assertEquals(List.of(4096L, 2 * 4096L), allocated);
  }

  @Test
  void anOptimizerStepIsOneTaskWithOnePassPerParameter() {
    try (var net = Dense.of(3);
        var trainer =
            new Trainer(net.parameters(), Adam.of(0.1).weightDecay(0.1).clipGradient(1))) {
      net.initialize(Initializer.xavier());
      Runnable backward = () -> Autograd.record(() -> net.apply(NDArray.ones(2, 5))).backward();
      backward.run();
      trainer.step(2);
      backward.run();
      trainer.setLearningRate(0.05);
      assertEquals(2, kernels(() -> trainer.step(4)).size());
      backward.run();
      assertEquals(
          List.of(),
          Functions.activities(Activity.Kind.API_CALL, () -> trainer.step(8)).stream()
              .filter(call -> call.name().equals("compile"))
              .toList());
    }
  }

  @Test
  void forwardRunsOncePerTypeAndModeAndSeesFieldsAfresh() {
    var runs = new AtomicInteger();
    NDArray offset = NDArray.zeros(1);
    Block<NDArray, NDArray> block =
        Functions.block(true, x -> x.add(offset).add(0L * runs.incrementAndGet()));
    block.apply(NDArray.ones(2));
    offset.fill(5);
    assertValues(block.apply(NDArray.ones(2)), 6, 6);
    assertEquals(1, runs.get());
    block.apply(NDArray.ones(3));
    Autograd.record(() -> block.apply(NDArray.ones(3)));
    assertEquals(3, runs.get());
    offset.close();
    assertRefused(
        IllegalStateException.class, () -> block.apply(NDArray.ones(2)), "add: ", "closed");
  }

  @EverySetup
  void recordsAndListsKeepTheirStructureAndUnusedInputsAreFine() {
    try (var dense = Dense.of(1).noBias()) {
      dense.initialize(Initializer.constant(1));
      Block<Pair, Pair> block =
          Functions.block(
              true,
              in ->
                  new Pair(
                      dense.apply(in.first).mul(in.scale),
                      List.of(in.first.mul(NDArray.of(new float[] {2, 3}, 2, 1))),
                      -in.scale));
      for (double scale : new double[] {1, 2}) {
        Pair out = block.apply(new Pair(NDArray.ones(2, 3), List.of(NDArray.ones(7)), scale));
        assertValues(out.first, 3 * scale, 3 * scale);
        assertValues(out.rest.getFirst(), 2, 2, 2, 3, 3, 3);
        assertEquals(-scale, out.scale);
      }
      block.close();
    }
  }

  @Test
  void resultsThatAreEqualOrConstantDoNotShareStorage() {
    try (Block<NDArray, List<NDArray>> block =
        Functions.block(
            true,
            x ->
                List.of(
                    x.add(1),
                    x.add(1),
                    NDArray.of(new float[] {2}),
                    NDArray.zeros(1),
                    NDArray.zeros(1)))) {
      for (int call = 0; call < 2; call++) {
        List<NDArray> results = block.apply(NDArray.ones(1));
        results.forEach(result -> result.addInPlace(1));
        assertValues(NDArrays.concat(results, 0), 3, 3, 3, 1, 1);
      }
    }
  }

  @EverySetup
  void dropoutDrawsAnewAndGivesTheEagerNumbers() {
    Dropout dropout = Dropout.of(0.25);
    List<float[]> runs =
        Stream.of(false, true)
            .map(
                hybridized -> {
                  Block<NDArray, NDArray> twice =
                      Functions.block(
                          hybridized,
                          x -> NDArrays.stack(List.of(dropout.apply(x), dropout.apply(x)), 0));
                  Sampling.seed(6);
                  NDArray masks =
                      Autograd.record(
                          () ->
                              NDArrays.concat(
                                  List.of(
                                      twice.apply(NDArray.ones(4000)),
                                      twice.apply(NDArray.ones(4000))),
                                  0));
                  assertEquals(
                      4,
                      LongStream.range(0, 4)
                          .mapToObj(row -> Arrays.toString(masks.get(row).toFloatArray()))
                          .distinct()
                          .count());
                  assertEquals(0.25, masks.eq(0).mean().item(), 0.02);
                  assertEquals(4f / 3, masks.max().item());
                  assertValues(twice.apply(NDArray.ones(1)), 1, 1);
                  return masks.toFloatArray();
                })
            .toList();
    assertArrayEquals(runs.get(0), runs.get(1));
  }

  @EverySetup
  void runningStatisticsMoveOnceACallEvenIfTheResultIsUnused() {
    for (boolean hybridized : List.of(false, true)) {
      try (var norm = BatchNorm.of()) {
        norm.initialize(Initializer.xavier());
        Block<NDArray, NDArray> block =
            Functions.block(
                hybridized,
                x -> {
                  norm.apply(x);
                  return x;
                });
        NDArray batch = NDArray.of(new float[] {0, 4}, 2, 1);
        Autograd.record(() -> block.apply(batch));
        block.apply(batch);
        assertEquals(0.2, norm.parameters().get("running_mean").data().item(), 1e-6);
        assertEquals(1.3, norm.parameters().get("running_var").data().item(), 1e-6);
      }
    }
  }

  @EverySetup
  void aBlockCanRunTwiceBeforeItsBackwardPassesAndOnlySomeOutputsNeedGradients() {
    Block<NDArray, List<NDArray>> block =
        Functions.block(true, x -> List.of(x.exp().cumsum(0).log(), x.log()));
    NDArray a = NDArray.zeros(2);
    NDArray b = NDArray.of(new float[] {0, (float) Math.log(3)});
    List.of(a, b).forEach(NDArray::attachGrad);
    Autograd.record(() -> List.of(block.apply(a).getFirst(), block.apply(b).getFirst()))
        .forEach(NDArray::backward);
    assertNear(
        NDArray.of(new float[] {1.5f, 0.5f, 1.25f, 0.75f}),
        NDArrays.concat(List.of(a.grad(), b.grad()), 0),
        1e-6,
        "gradients");
  }

  @Test
  void aTracedArrayHasNoValuesInsideOrAfterItsTrace() {
    assertRefused(
        IllegalStateException.class,
        () -> Functions.block(true, (NDArray x) -> x.mul(x.item())).apply(NDArray.ones(1)),
        "item: ",
        "traced",
        "NDArrays.where");
    var escaped = new ArrayList<NDArray>();
    Functions.block(
            true,
            (NDArray x) -> {
              escaped.add(x.exp());
              return x;
            })
        .apply(NDArray.ones(1));
    assertRefused(IllegalStateException.class, () -> escaped.getFirst().add(1), "add: ", "traced");
    assertValues(NDArray.ones(1).add(1), 2);
  }

  @EverySetup
  void eightThreadsOnAColdModelGetTheSingleThreadAnswers() {
    try (var net =
        Sequential.of(Conv2D.of(32, 3), Activation.relu(), MaxPool2D.of(2), Dense.of(5))) {
      net.initialize(Initializer.xavier());
      net.hybridize();
      NDArray inputs = Sampling.normal(0, 1, Shape.of(8, 1, 3, 10, 10));
      List<float[]> answers =
          Functions.onThreads(
              8, thread -> Scope.call(() -> net.apply(inputs.get(thread)).toFloatArray()));
      for (int thread = 0; thread < 8; thread++) {
        assertArrayEquals(net.apply(inputs.get(thread)).toFloatArray(), answers.get(thread));
      }
    }
  }

  @EverySetup
  void anOptimizedLayoutNeverShows() {
    try (var convolution = Conv2D.of(32, 3)) {
      convolution.initialize(Initializer.xavier());
      NDArray y = convolution.apply(Sampling.normal(0, 1, Shape.of(4, 3, 6, 6)));
      float[] sample = y.get(1).toFloatArray();
      assertArrayEquals(
          Arrays.copyOfRange(y.toFloatArray(), sample.length, 2 * sample.length), sample);
      assertArrayEquals(y.toFloatArray(), y.reshape(4, -1).toFloatArray());
    }
  }

  @Test
  void writesOffTheTapeLeaveGradientsAsTheyAreEagerly() {
    List<Consumer<NDArray>> writes =
        List.of(
            h -> h.detach().addInPlace(1),
            h -> {
              try (var _ = Autograd.pause()) {
                h.slice(0, 0, 1).fill(0);
                NDArray.zeros(2).addInPlace(h);
              }
            });
    for (boolean hybridized : List.of(false, true)) {
      NDArray x = NDArray.ones(2);
      x.attachGrad();
      for (Consumer<NDArray> write : writes) {
        Block<NDArray, NDArray> block =
            Functions.block(
                hybridized,
                in -> {
                  NDArray h = in.mul(2);
                  write.accept(h);
                  return h.add(in);
                });
        Autograd.record(() -> block.apply(x)).backward();
        assertValues(x.grad(), 3, 3);
      }
      Block<NDArray, NDArray> onTape =
          Functions.block(
              hybridized,
              in -> {
                NDArray h = in.mul(2);
                h.addInPlace(1);
                return h;
              });
      assertRefused(
          IllegalStateException.class,
          () -> Autograd.record(() -> onTape.apply(x)),
          "add: cannot write in place");
    }
  }

  @Test
  void aWeightCanBeClippedInForward() {
    for (boolean hybridized : List.of(false, true)) {
      try (var dense = Dense.of(1).inUnits(1).noBias()) {
        dense.initialize(Initializer.constant(5));
        Parameter weight = dense.parameters().get("weight");
        Block<NDArray, NDArray> block =
            Functions.block(
                hybridized,
                x -> {
                  weight.setData(weight.data().minimum(2));
                  return dense.apply(x).square();
                });
        Autograd.record(() -> block.apply(NDArray.ones(1, 1))).backward();
        assertValues(weight.data(), 2);
        assertValues(weight.grad(), 4);
      }
    }
  }

  @Test
  void whatATraceCannotFollowIsRefused() {
    NDArray x = NDArray.ones(4);
    Block<List<NDArray>, NDArray> writer =
        Functions.block(
            true,
            in -> {
              in.get(0).addInPlace(1);
              return in.get(1).mul(2);
            });
    assertRefused(
        IllegalArgumentException.class,
        () -> writer.apply(List.of(x.slice(0, 0, 2), x.slice(0, 1, 3))),
        "overlaps");
    assertValues(writer.apply(List.of(x.slice(0, 0, 2), x.slice(0, 2, 4))), 2, 2);
    assertRefused(
        IllegalArgumentException.class,
        () -> Functions.block(true, (List<Object> in) -> x).apply(List.of(x, new int[1])),
        "not a int[]");
    assertRefused(
        IllegalArgumentException.class,
        () -> Functions.block(true, (NDArray in) -> Map.of("y", in)).apply(x),
        "records, lists");
  }

  @EverySetup
  void aBadBatchDoesNotSpoilABlocksOwnState() {
    for (boolean hybridized : List.of(false, true)) {
      try (var block =
          new Layer() {
            final Parameter calls = parameter("calls", Parameter.state(Initializer.constant(0), 1));

            @Override
            protected NDArray forward(NDArray index) {
              calls.data().addInPlace(1);
              return calls.data().takeAlongAxis(index, 0);
            }
          }) {
        block.initialize(Initializer.xavier());
        block.hybridize(hybridized);
        assertThrows(TaskFailedException.class, block.apply(NDArray.ones(1))::waitToRead);
        assertTrue(block.apply(NDArray.zeros(1)).item() >= 1);
      }
    }
  }
}
