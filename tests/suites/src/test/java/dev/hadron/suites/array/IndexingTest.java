package dev.hadron.suites.array;

import static dev.hadron.suites.support.Checks.assertRefused;
import static dev.hadron.suites.support.Checks.assertShape;
import static dev.hadron.suites.support.Checks.assertValues;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.hadron.Index;
import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.TaskFailedException;
import dev.hadron.ops.Sampling;
import dev.hadron.suites.support.Functions;
import dev.hadron.suites.support.RandomArrays;
import dev.hadron.testing.Scoped;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** NumPy's indexing. The expected shapes and values are NumPy's. */
@Scoped
class IndexingTest {
  private static NDArray cube() {
    return NDArray.arange(24).reshape(2, 3, 4);
  }

  private static Index positions(int... values) {
    return Index.of(NDArray.of(values));
  }

  @Test
  void basicIndicesGiveViews() {
    NDArray x = cube();
    assertValues(x.get(Index.at(-1), Index.range(0, 9).step(2), Index.from(-2)), 14, 15, 22, 23);
    assertValues(x.get(Index.at(0), Index.at(1), Index.all().step(-1)), 7, 6, 5, 4);
    assertValues(x.get(Index.at(0), Index.at(1), Index.until(1).step(-1)), 7, 6);
    assertShape(x.get(Index.newAxis(), Index.ellipsis(), Index.at(0), Index.newAxis()), 1, 2, 3, 1);
    assertShape(x.get(Index.range(5, 2)), 0, 3, 4);
    x.get(Index.ellipsis(), Index.at(0)).fill(-1);
    assertValues(x.get(0, 1), -1, 5, 6, 7);
  }

  @Test
  void arraysBroadcastAndGoFirstUnlessTheyAreNeighbours() {
    NDArray x = cube();
    NDArray together = x.get(Index.all(), positions(0, -1), positions(1, 2));
    assertShape(together, 2, 2);
    assertValues(together, 1, 10, 13, 22);
    NDArray apart = x.get(positions(0, 1), Index.all(), positions(3));
    assertShape(apart, 2, 3);
    assertValues(apart, 3, 7, 11, 15, 19, 23);
    assertShape(x.get(Index.at(0), Index.all(), positions(0, 1)), 2, 3);
    assertShape(x.get(Index.all(), Index.at(0), Index.of(NDArray.zeros(5, 6))), 2, 5, 6);
    assertShape(x.get(Index.all(), Index.of(NDArray.zeros(0))), 2, 0, 4);
  }

  @Test
  void masksCoverAsManyAxesAsTheyHave() {
    NDArray x = cube();
    assertValues(x.get(Index.of(x.mod(10).eq(1))), 1, 11, 21);
    assertValues(x.get(Index.all(), Index.of(x.get(0).gt(9))), 10, 11, 22, 23);
    assertValues(
        x.get(Index.of(NDArray.of(new boolean[] {true, true})), positions(2, 0), Index.at(0)),
        8,
        12);
    assertShape(x.get(Index.of(x.lt(0))), 0);
    assertShape(x.get(Index.of(x.any())), 1, 2, 3, 4);
    assertValues(x.mod(11).eq(1).nonzero(), 0, 0, 1, 1, 0, 0, 1, 2, 3);
  }

  @Test
  void writesConvertAndBroadcastAndTheLastRepeatWins() {
    NDArray x = NDArray.zeros(3, 2);
    x.assign(NDArray.of(new int[][] {{1}, {2}, {3}}), positions(2, 0, 2));
    assertValues(x, 2, 2, 0, 0, 3, 3);
    x.fill(9, Index.of(x.eq(0)));
    x.assign(NDArray.of(new double[] {5, 6}), Index.of(x.eq(3)));
    x.fill(7, Index.all(), Index.at(0));
    assertValues(x, 7, 2, 7, 9, 7, 6);
    x.assign(x.get(Index.newAxis(), Index.until(2)), Index.from(1));
    assertValues(x, 7, 2, 7, 2, 7, 9);
  }

  /** Reading an array of positions says where a write must land. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aWriteLandsWhereAReadLooks(boolean hybridized, RandomGenerator random) {
    for (int trial = 0; trial < 40; trial++) {
      Index[] rest = Stream.of(3, 4).map(size -> randomIndex(random, size)).toArray(Index[]::new);
      Index first = randomIndex(random, 2);
      NDArray places = cube().get(first, rest);
      NDArray value = Sampling.randint(100, 200, places.shape());
      long[] expected = cube().toLongArray();
      long[] values = value.toLongArray();
      long[] targets = places.toLongArray();
      IntStream.range(0, values.length).forEach(i -> expected[(int) targets[i]] = values[i]);

      NDArray x = RandomArrays.restrided(random, cube());
      try (var block =
          Functions.block(
              hybridized,
              (NDArray array) -> {
                NDArray replaced = array.replace(value, first, rest);
                array.assign(value, first, rest);
                return replaced;
              })) {
        assertArrayEquals(expected, block.apply(x).toLongArray());
      }
      assertArrayEquals(expected, x.toLongArray());
    }
  }

  private static Index randomIndex(RandomGenerator random, int size) {
    return switch (random.nextInt(4)) {
      case 0 -> Index.at(random.nextInt(-size, size));
      case 1 ->
          Index.from(random.nextInt(-size, size))
              .step(random.nextBoolean() ? -1 : random.nextInt(1, 3));
      case 2 ->
          Index.of(
              Sampling.randint(-size, size, random.nextBoolean() ? Shape.of(3) : Shape.of(2, 1)));
      default -> Index.of(NDArray.arange(size).eq(random.nextInt(size)));
    };
  }

  @Test
  void aHybridizedMaskOfRandomDrawsSelectsWhatItDoesEagerly() {
    UnaryOperator<NDArray> thin =
        x -> {
          NDArray some = x.get(Index.of(Sampling.bernoulli(0.6, x.shape())));
          return some.get(Index.of(Sampling.bernoulli(0.6, some.shape())));
        };
    Function<Boolean, List<String>> runs =
        hybridized -> {
          Sampling.seed(3);
          try (var block = Functions.block(hybridized, thin)) {
            return Stream.generate(() -> block.apply(NDArray.arange(4)).toString())
                .limit(30)
                .toList();
          }
        };
    assertEquals(runs.apply(false), runs.apply(true));
  }

  @Test
  void anIndexOutOfRangeIsAnErrorAndWritesNothingReadable() {
    NDArray x = cube();
    var refused = IllegalArgumentException.class;
    assertRefused(
        refused, () -> x.get(Index.all(), Index.at(3)), "get: index 3", "axis 1 of (2, 3, 4)");
    assertRefused(refused, () -> x.get(Index.ellipsis(), Index.ellipsis()), "ellipsis");
    assertRefused(refused, () -> x.get(Index.of(x.gt(0)), Index.all()), "cover 4 axes");
    assertRefused(
        refused, () -> x.get(Index.all(), Index.of(x.get(0, 0).gt(0))), "must have shape (3)");
    assertRefused(refused, () -> x.get(positions(0, 1), positions(0, 1, 2)), "do not broadcast");
    assertRefused(refused, () -> x.assign(NDArray.ones(5), positions(0)), "assign: ", "(5)");
    assertRefused(refused, () -> Index.at(1).step(2), "only a range");
    // Position 3 of a row would be in range once the axes are merged.
    assertRefused(
        TaskFailedException.class,
        x.get(positions(0), positions(3))::waitToRead,
        "get failed: an index",
        "from -3 to 2, but one is 3");
    assertRefused(
        TaskFailedException.class,
        x.take(NDArray.of(new float[] {0.5f}), 0)::waitToRead,
        "whole number",
        "0.5");
    assertRefused(
        TaskFailedException.class,
        x.replace(NDArray.scalar(1), positions(-3))::waitToRead,
        "but one is -3");
  }
}
