package dev.hadron.gluon.data;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.gluon.data.DataLoader.Position;
import dev.hadron.ops.Sampling;
import dev.hadron.testing.Scoped;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

@Scoped
class PositionTest {
  private final AtomicInteger fetches = new AtomicInteger();

  /** Three batches a pass, each of shuffled numbers plus noise. */
  private DataLoader noisy() {
    NDArray numbers = NDArray.arange(10).asType(DType.FLOAT32);
    Dataset dataset =
        Dataset.of(numbers, numbers)
            .mapData(
                data -> {
                  fetches.incrementAndGet();
                  return data.add(Sampling.uniform(0, 1, data.shape()));
                });
    return DataLoader.of(dataset, 4).shuffle();
  }

  private static List<String> rest(DataLoader loader, int passes) {
    var seen = new ArrayList<String>();
    while (loader.position().pass() < passes) {
      loader.forEach(batch -> seen.add(Arrays.toString(batch.data().toFloatArray())));
    }
    return seen;
  }

  @Test
  void isThatOfTheNextBatch() {
    DataLoader loader = noisy().seed(7).prefetch(5);
    var seen = new ArrayList<>(List.of(loader.position()));
    loader.forEach(_ -> seen.add(loader.position()));
    assertEquals(
        List.of(
            new Position(7, 0, 0),
            new Position(7, 0, 1),
            new Position(7, 0, 2),
            new Position(7, 1, 0)),
        seen);
  }

  @Test
  void seekingAnywhereGivesTheRestOfTheUnbrokenRunAndFetchesNothingElse() {
    List<String> unbroken = rest(noisy().seed(7), 3);
    assertEquals(9, Set.copyOf(unbroken).size());
    for (int done = 0; done < 9; done++) {
      DataLoader resumed = noisy().prefetch(done % 4);
      fetches.set(0);
      resumed.seek(new Position(7, done / 3, done % 3));
      assertEquals(unbroken.subList(done, 9), rest(resumed, 3));
      assertEquals(9 - done, fetches.get());
    }
  }

  @Test
  void anAbandonedLoopIsFollowedByAFreshPass() {
    List<String> unbroken = rest(noisy().seed(7), 2);
    DataLoader loader = noisy();
    loader.seek(new Position(7, 0, 1));
    loader.iterator().next();
    loader.close();
    assertEquals(new Position(7, 0, 2), loader.position());
    assertEquals(unbroken.subList(3, 6), rest(loader, 2));
  }

  @Test
  void iteratingLeavesTheGlobalSequenceAlone() {
    DataLoader loader = noisy();
    Sampling.seed(1);
    double expected = Sampling.uniform(0, 1, Shape.of()).item();
    Sampling.seed(1);
    rest(loader, 2);
    assertEquals(expected, Sampling.uniform(0, 1, Shape.of()).item());
  }

  @Test
  void aPositionOutsideAPassIsRefused() {
    assertThrows(IllegalArgumentException.class, () -> noisy().seek(new Position(7, 0, 3)));
    assertThrows(IllegalArgumentException.class, () -> new Position(7, -1, 0));
  }
}
