package dev.hadron.gluon.data;

import static dev.hadron.gluon.data.Failures.assertFails;
import static dev.hadron.testing.ArrayAssertions.assertClose;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.testing.Scoped;
import dev.hadron.testing.Tolerance;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Scoped
class DatasetTest {
  private static Dataset numbers(int count) {
    return Dataset.of(NDArray.arange(count), NDArray.arange(count).neg());
  }

  private static Batch all(Dataset dataset) {
    return dataset.get(IntStream.range(0, dataset.size()).toArray());
  }

  /** Sample i is i times the number i. */
  private static Dataset runs(int count) {
    return Dataset.of(
        count, i -> Sample.of(NDArray.of(IntStream.generate(() -> i).limit(i).toArray()), i));
  }

  @Test
  void aSampleHasAnyNumberOfArrays() {
    NDArray x = NDArray.arange(3);
    Batch batch = Dataset.of(x, x.mul(10), x.mul(100)).transformData(NDArray::neg).get(2, 1);
    assertArrayEquals(new long[] {-2, -1}, batch.data().toLongArray());
    assertArrayEquals(new long[] {20, 10}, batch.get(1).toLongArray());
    assertArrayEquals(new long[] {200, 100}, batch.label().toLongArray());
    assertFails(IllegalStateException.class, () -> Dataset.of(x).get(0).label(), "no label");
  }

  @Test
  void transformsSeeSamplesAndMapsSeeBatches() {
    Dataset rows = Dataset.of(NDArray.ones(5, 3), NDArray.zeros(5));
    Batch batch =
        rows.transform(sample -> Sample.of(sample.data(), sample.data().sum()))
            .map(whole -> whole.with(0, whole.data().sum(0).expandDims(0).tile(2, 1)))
            .get(0, 4);
    assertArrayEquals(new long[] {3, 3}, batch.label().toLongArray());
    assertArrayEquals(new long[] {2, 2, 2, 2, 2, 2}, batch.data().toLongArray());
  }

  @ParameterizedTest
  @EnumSource(DType.class)
  void stackingSamplesGivesTheSameAsTakingRows(DType dtype) {
    Dataset rows = Dataset.of(NDArray.arange(24).reshape(4, 2, 3).asType(dtype));
    assertClose(
        rows.get(3, 0, 3).data().swapAxes(1, 2),
        rows.transformData(NDArray::transpose).get(3, 0, 3).data(),
        Tolerance.EXACT);
  }

  @Test
  void subsetsCompose() {
    Dataset some =
        numbers(10)
            .filter(sample -> sample.data().item() % 2 == 1)
            .subset(4, 0, 2)
            .take(2)
            .concat(numbers(2));
    assertArrayEquals(new long[] {-9, -1, 0, -1}, all(some).label().toLongArray());
    assertFails(IllegalArgumentException.class, () -> some.get(4), "has no sample 4");
    assertFails(IllegalArgumentException.class, () -> some.subset(-1), "has no sample -1");
  }

  @Test
  void aSplitPartsTheSamplesAndRepeatsFromItsSeed() {
    Dataset.Split split = numbers(20).split(0.25, 1);
    long[] test = all(split.test()).data().toLongArray();
    assertEquals(5, test.length);
    assertArrayEquals(
        LongStream.range(0, 20).toArray(),
        Arrays.stream(all(split.train().concat(split.test())).data().toLongArray())
            .sorted()
            .toArray());
    assertArrayEquals(test, all(numbers(20).split(0.25, 1).test()).data().toLongArray());
    assertFalse(Arrays.equals(test, all(numbers(20).split(0.25, 2).test()).data().toLongArray()));
  }

  @Test
  void paddingGivesLengthsThatSurviveSubsetsMapsAndTheLoader() {
    Dataset padded =
        runs(4)
            .padded(0, -1, 2)
            .subset(3, 0, 1)
            .transformData(run -> run)
            .mapData(run -> run.mul(2));
    try (var loader = DataLoader.of(padded, 3)) {
      Batch batch = loader.iterator().next();
      assertArrayEquals(
          new long[] {6, 6, 6, -2, -2, -2, -2, -2, 2, -2, -2, -2}, batch.data().toLongArray());
      assertArrayEquals(new long[] {3, 0, 1}, batch.lengths(0).toLongArray());
      assertFails(IllegalArgumentException.class, () -> batch.lengths(1), "Dataset.padded");
    }
  }

  @Test
  void eachArrayHasItsOwnPadding() {
    Batch batch =
        runs(3)
            .transform(run -> Sample.of(run.data(), run.data()))
            .padded(0, 7)
            .padded(1, 9)
            .get(1, 2);
    assertArrayEquals(new long[] {1, 7, 2, 2}, batch.data().toLongArray());
    assertArrayEquals(new long[] {1, 9, 2, 2}, batch.label().toLongArray());
  }

  @Test
  void whatCannotBeBatchedIsExplained() {
    assertFails(
        IllegalArgumentException.class, () -> runs(4).get(1, 3), "sample 1", "sample 3", "padded");
    assertFails(IllegalArgumentException.class, () -> runs(4).padded(1, 0).get(1), "scalar");
    assertFails(IllegalArgumentException.class, () -> runs(4).padded(0, 0.5).get(1), "0.5");
  }

  @Test
  void bucketsNeedNoPaddingAndLoseNoSample() {
    int[] lengths = IntStream.range(0, 24).map(i -> 1 + i % 6).toArray();
    Dataset sequences = Dataset.of(24, i -> Sample.of(NDArray.ones(lengths[i]), i)).padded(0, 0, 2);
    DataLoader loader = DataLoader.of(sequences, 4).shuffle().bucket(lengths, 2).seed(5);
    var seen = new TreeSet<Long>();
    var widths = new ArrayList<Long>();
    for (Batch batch : loader) {
      Arrays.stream(batch.label().toLongArray()).forEach(seen::add);
      widths.add(batch.data().shape().get(1));
    }
    assertEquals(24, seen.size());
    assertEquals(List.of(2L, 2L, 4L, 4L, 6L, 6L), widths.stream().sorted().toList());
    assertNotEquals(widths.stream().sorted().toList(), widths);
  }

  @Test
  void samplersChooseTheOrder() {
    var random = new SplittableRandom(1);
    assertArrayEquals(new int[] {0, 3, 6, 1, 4, 2, 5}, Sampler.interval(3).order(7, random));
    Sampler weighted = Sampler.weighted(new double[] {0, 1, 0, 3, 0}, 4000);
    int[] drawn = weighted.order(5, random);
    assertEquals(Set.of(1, 3), Arrays.stream(drawn).boxed().collect(Collectors.toSet()));
    assertEquals(3000, (double) Arrays.stream(drawn).filter(i -> i == 3).count(), 100);
    assertEquals(40, DataLoader.of(numbers(5), 100).sampler(weighted).size());
    assertFails(
        IllegalArgumentException.class,
        () -> DataLoader.of(numbers(6), 1).sampler(weighted),
        "5 weights for 6");
    assertFails(
        IllegalArgumentException.class,
        () -> DataLoader.of(numbers(6), 1).sampler((_, _) -> new int[2]).iterator(),
        "Sampler.count");
  }
}
