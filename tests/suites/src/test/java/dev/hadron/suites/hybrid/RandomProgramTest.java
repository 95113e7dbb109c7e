package dev.hadron.suites.hybrid;

import static dev.hadron.suites.support.Checks.assertNear;

import dev.hadron.Autograd;
import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.NDArrays;
import dev.hadron.gluon.Block;
import dev.hadron.internal.base.CallSite;
import dev.hadron.suites.support.Functions;
import dev.hadron.suites.support.RandomArrays;
import dev.hadron.testing.Scoped;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Random programs give the same bits eager and hybridized, which tries fusion, updates and memory
 * planning.
 */
@Scoped
class RandomProgramTest {
  private static final int PROGRAMS = 120;
  private static final int SIDE = 4;

  private static NDArray step(RandomGenerator random, NDArray a, NDArray b, boolean writes) {
    int axis = random.nextInt(2);
    NDArray row = b.slice(axis, 1, 2);
    int choice = random.nextInt(writes ? 17 : 12);
    switch (choice) {
      case 12 -> a.addInPlace(b);
      case 13 -> a.assign(b);
      case 14 -> a.slice(axis, 0, SIDE, 2).mulInPlace(row);
      case 15 -> a.get(random.nextInt(SIDE)).fill(random.nextInt(3));
      case 16 -> a.slice(axis, 1, SIDE).assign(b.slice(axis, 0, -1));
      default -> {}
    }
    return switch (choice) {
      case 0 -> a.add(b);
      case 1 -> a.mul(row);
      case 2 -> a.tanh().sub(0.25);
      case 3 -> a.transpose();
      case 4 -> a.flip(axis);
      case 5 -> a.sub(b.maxKeepingAxes(axis));
      case 6 -> a.matmul(b).mul(0.25);
      case 7 -> NDArrays.where(a.gt(b), a, b.neg());
      case 8 -> a.copy();
      case 9 -> NDArrays.concat(List.of(a.slice(axis, 0, 1), b.slice(axis, 1, SIDE)), axis);
      case 10 -> a.cumsum(axis).relu();
      case 11 -> NDArray.ones(SIDE, SIDE).add(a.detach());
      default -> a;
    };
  }

  private static Block<List<NDArray>, List<NDArray>> program(
      long seed, boolean hybridized, boolean writes) {
    return Functions.block(
        hybridized,
        inputs -> {
          var random = new SplittableRandom(seed);
          var values = new ArrayList<>(inputs);
          for (int i = random.nextInt(1, 25); i > 0; i--) {
            values.add(
                step(
                    random,
                    values.get(random.nextInt(values.size())),
                    values.get(random.nextInt(values.size())),
                    writes));
          }
          return List.of(
              values.getLast(), values.get(random.nextInt(values.size())), values.getFirst());
        });
  }

  private static List<NDArray> inputs(long seed) {
    var random = new SplittableRandom(seed);
    return Stream.generate(
            () ->
                RandomArrays.restrided(
                    random,
                    NDArray.of(random.doubles(SIDE * SIDE, -1, 1).toArray(), SIDE, SIDE)
                        .asType(DType.FLOAT32)))
        .limit(3)
        .toList();
  }

  @Test
  void withWritesInPlaceOutputsAndArgumentsEndTheSame(RandomGenerator random) {
    CallSite.enable(false); // the kit restores this
    for (long seed : random.longs(3 * PROGRAMS).toArray()) {
      List<NDArray> outcomes =
          Stream.of(false, true)
              .map(
                  hybridized -> {
                    List<NDArray> inputs = inputs(seed);
                    return NDArrays.concat(
                        Stream.concat(
                                program(seed, hybridized, true).apply(inputs).stream(),
                                inputs.stream())
                            .toList(),
                        0);
                  })
              .toList();
      assertNear(outcomes.get(0), outcomes.get(1), 1e-6, "program " + seed);
    }
  }

  @Test
  void gradientsAreTheSame(RandomGenerator random) {
    CallSite.enable(false); // the kit restores this
    for (long seed : random.longs(PROGRAMS).toArray()) {
      List<NDArray> outcomes =
          Stream.of(false, true)
              .map(
                  hybridized -> {
                    List<NDArray> inputs = inputs(seed);
                    inputs.forEach(NDArray::attachGrad);
                    Autograd.backward(
                        Autograd.record(() -> program(seed, hybridized, false).apply(inputs)),
                        inputs(seed + 1));
                    return NDArrays.concat(inputs.stream().map(NDArray::grad).toList(), 0);
                  })
              .toList();
      assertNear(outcomes.get(0), outcomes.get(1), 1e-5, "program " + seed);
    }
  }
}
