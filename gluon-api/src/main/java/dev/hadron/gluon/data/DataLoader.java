package dev.hadron.gluon.data;

import static java.util.Objects.requireNonNull;

import dev.hadron.Scope;
import dev.hadron.gluon.internal.Require;
import dev.hadron.internal.dispatch.RandomKeys;
import java.util.Arrays;
import java.util.Iterator;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a dataset into batches, and fetches the next few in the background. The order, and any
 * random numbers that the dataset draws, repeat from {@link dev.hadron.ops.Sampling#seed}.
 *
 * <p>Each iteration is one pass. It closes a batch when it moves on, or finds that there is no next
 * one, so {@link NDArray#snapshot} what must outlive that. A loop may be left early: starting the
 * next pass, or closing the loader, ends it. What a dataset throws is thrown by the loop. A setting
 * returns a new loader.
 */
public final class DataLoader implements Iterable<Batch>, AutoCloseable {
  private final Dataset dataset;
  private final int batchSize;
  private final boolean shuffles;
  private final boolean dropsLast;
  private final int prefetch;
  private @Nullable Pass pass;

  private DataLoader(
      Dataset dataset, int batchSize, boolean shuffles, boolean dropsLast, int prefetch) {
    this.dataset = requireNonNull(dataset, "dataset");
    this.batchSize = Require.atLeast("DataLoader", "batch size", batchSize, 1);
    this.shuffles = shuffles;
    this.dropsLast = dropsLast;
    this.prefetch = Require.atLeast("DataLoader", "number of batches to prefetch", prefetch, 0);
  }

  /** Returns a loader that goes through the samples in order. The last batch may be smaller. */
  public static DataLoader of(Dataset dataset, int batchSize) {
    return new DataLoader(dataset, batchSize, false, false, 2);
  }

  /** Gives each pass a new random order. */
  public DataLoader shuffle() {
    return new DataLoader(dataset, batchSize, true, dropsLast, prefetch);
  }

  /** Leaves out a last batch that is not full. */
  public DataLoader dropLast() {
    return new DataLoader(dataset, batchSize, shuffles, true, prefetch);
  }

  /** Sets how many batches are fetched ahead, each by a thread of its own; 2 by default. */
  public DataLoader prefetch(int batches) {
    return new DataLoader(dataset, batchSize, shuffles, dropsLast, batches);
  }

  /** Returns the number of batches in a pass. */
  public int size() {
    return dropsLast ? dataset.size() / batchSize : Math.ceilDiv(dataset.size(), batchSize);
  }

  @Override
  public synchronized Iterator<Batch> iterator() {
    close();
    var random = new SplittableRandom(RandomKeys.next());
    int[] order = IntStream.range(0, dataset.size()).toArray();
    for (int i = order.length - 1; shuffles && i > 0; i--) {
      int other = random.nextInt(i + 1);
      int sample = order[i];
      order[i] = order[other];
      order[other] = sample;
    }
    long seed = random.nextLong();
    pass =
        new Pass(
            size(),
            prefetch,
            number -> RandomKeys.withSeed(seed + number, () -> fetch(order, number * batchSize)));
    return pass;
  }

  /** Ends the pass in progress, and releases its batches. The loader can be used again. */
  @Override
  public synchronized void close() {
    if (pass != null) {
      pass.close();
      pass = null;
    }
  }

  /** Returns handles of its own, since the dataset's may be ones that it keeps. */
  private Batch fetch(int[] order, int start) {
    return Scope.call(
        () -> {
          Batch batch =
              dataset.get(
                  Arrays.copyOfRange(
                      order, start, start + Math.min(batchSize, order.length - start)));
          return new Batch(batch.data().detach(), batch.label().detach());
        });
  }
}
