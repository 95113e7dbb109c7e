package dev.hadron.gluon.data;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.hadron.NDArray;
import dev.hadron.NDArrays;
import dev.hadron.ops.Sampling;
import dev.hadron.testing.Scoped;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Scoped
class DataLoaderTest {
  private static Dataset numbers(int count) {
    NDArray labels = NDArray.arange(count);
    return Dataset.of(NDArrays.stack(List.of(labels, labels.neg()), 1), labels);
  }

  private static List<Long> pass(DataLoader loader) {
    var seen = new ArrayList<Long>();
    for (Batch batch : loader) {
      long[] labels = batch.label().toLongArray();
      assertArrayEquals(
          Arrays.stream(labels).flatMap(label -> LongStream.of(label, -label)).toArray(),
          batch.data().toLongArray());
      Arrays.stream(labels).forEach(seen::add);
    }
    return seen;
  }

  private static List<Long> upTo(int count) {
    return LongStream.range(0, count).boxed().toList();
  }

  @ParameterizedTest
  @CsvSource({"0, 3, 2", "1, 3, 0", "10, 3, 2", "9, 3, 50", "10, 100, 1"})
  void aPassYieldsEverySampleOnceInOrder(int samples, int batchSize, int prefetch) {
    DataLoader loader = DataLoader.of(numbers(samples), batchSize).prefetch(prefetch);
    assertEquals(upTo(samples), pass(loader));
    assertEquals(upTo(samples - samples % batchSize), pass(loader.dropLast()));
  }

  @Test
  void shufflingChangesEachPassAndRepeatsFromASeed() {
    Sampling.seed(3);
    DataLoader loader = DataLoader.of(numbers(50), 8).shuffle();
    List<Long> first = pass(loader);
    assertNotEquals(first, pass(loader));
    assertEquals(upTo(50), first.stream().sorted().toList());
    Sampling.seed(3);
    assertEquals(first, pass(DataLoader.of(numbers(50), 8).shuffle().prefetch(0)));
  }

  @Test
  void randomTransformsDoNotDependOnTheThreads() {
    Dataset noisy = numbers(20).mapData(data -> Sampling.uniform(0, 1, data.shape()));
    List<List<Double>> runs =
        Stream.of(0, 8)
            .map(
                prefetch -> {
                  Sampling.seed(4);
                  List<Double> sums = new ArrayList<>();
                  DataLoader.of(noisy, 2)
                      .prefetch(prefetch)
                      .forEach(batch -> sums.add(batch.data().sum().item()));
                  return sums;
                })
            .toList();
    assertEquals(runs.get(0), runs.get(1));
    assertEquals(10, new HashSet<>(runs.get(0)).size());
  }

  @Test
  void batchesAreFetchedBeforeTheyAreAskedFor() throws InterruptedException {
    var fetched = new CountDownLatch(3);
    try (var loader =
        DataLoader.of(
            numbers(10)
                .mapData(
                    data -> {
                      fetched.countDown();
                      return data;
                    }),
            1)) {
      loader.iterator().next();
      assertTrue(fetched.await(1, TimeUnit.MINUTES));
    }
  }

  @Test
  void leavingEarlyLeavesNothingAndTheNextPassIsWhole() {
    DataLoader loader = DataLoader.of(numbers(40), 4).prefetch(4);
    Iterator<Batch> abandoned = loader.iterator();
    Batch first = abandoned.next();
    assertEquals(upTo(40), pass(loader));
    assertThrows(IllegalStateException.class, () -> first.data().toLongArray());
    assertThrows(IllegalStateException.class, abandoned::hasNext);
  }

  @Test
  void aDatasetsExceptionReachesTheLoop() {
    try (var loader =
        DataLoader.of(
            numbers(9)
                .mapData(
                    _ -> {
                      throw new ArithmeticException("corrupt sample");
                    }),
            3)) {
      assertEquals(
          "corrupt sample",
          assertThrows(ArithmeticException.class, () -> pass(loader)).getMessage());
    }
  }
}
