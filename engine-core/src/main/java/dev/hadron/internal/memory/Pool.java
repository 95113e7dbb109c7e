package dev.hadron.internal.memory;

import dev.hadron.Context;
import dev.hadron.OutOfDeviceMemoryException;
import dev.hadron.internal.base.Settings;
import dev.hadron.internal.engine.Listeners;
import dev.hadron.internal.engine.Scheduler;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/*
 * Blocks:  sizes are rounded up to one of eight classes per doubling, and a freed block waits in its
 *          class for reuse.
 * Budget:  covers every block taken from the system, in use or idle. Room is booked under the lock;
 *          the system is called, and any waiting done, without it.
 * Garbage: the collector cannot feel off-heap memory, so the pool asks for a collection when live
 *          bytes have doubled since the last one, and before it gives up.
 */

/** One device's memory. */
public final class Pool {
  private static final int MIN_BLOCK = 64;
  private static final int CLASS_BITS = 3;
  private static final int CLASSES_PER_DOUBLING = 1 << CLASS_BITS;
  private static final long FIRST_COLLECTION_BYTES = 128L << 20;
  private static final long MIN_IDLE_BYTES = 64L << 20;

  /** The figures at one moment. */
  public record Usage(long liveBytes, long peakBytes, long pooledBytes, long budgetBytes) {}

  private final Context context;
  private final Allocator allocator;
  private final List<Deque<Buffer>> idle =
      Stream.<Deque<Buffer>>generate(ArrayDeque::new)
          .limit(Long.SIZE * CLASSES_PER_DOUBLING)
          .toList();
  private @Nullable Storage newest;
  private long budget;
  private long takenBytes;
  private long idleBytes;
  private long liveBytes;
  private long peakBytes;
  private long nextCollectionBytes = FIRST_COLLECTION_BYTES;

  public Pool(Context context, Allocator allocator) {
    this.context = context;
    this.allocator = allocator;
    this.budget = Settings.memoryBudget().orElseGet(allocator::defaultBudget);
  }

  public Context context() {
    return context;
  }

  /** Returns storage with unspecified contents. Near the budget this may wait for the engine. */
  public Storage allocate(long bytes, Purpose purpose) {
    Lease.reclaimQueued();
    Buffer pooled = reuse(bytes);
    var storage =
        new Storage(this, pooled != null ? pooled : obtain(bytes), bytes, pooled != null, purpose);
    // Listed first, so that a listener that is being added either hears of it or finds it.
    list(storage);
    Listeners.allocated(storage);
    return storage;
  }

  /** Returns the storage that is live, oldest first. It is not retained. */
  public synchronized List<Storage> live() {
    var live = new ArrayList<Storage>();
    for (Storage storage = newest; storage != null; storage = storage.older) {
      live.add(storage);
    }
    return live.reversed();
  }

  public synchronized Usage usage() {
    return new Usage(liveBytes, peakBytes, idleBytes, budget);
  }

  public void setBudget(long bytes) {
    synchronized (this) {
      budget = bytes;
    }
    trim();
  }

  /** Hands all idle blocks back to the system. */
  public void trim() {
    trimTo(0);
  }

  void recycle(Storage storage) {
    Buffer buffer = storage.buffer();
    long capacity = buffer.capacity();
    synchronized (this) {
      unlist(storage);
      liveBytes -= storage.requestedBytes();
      if (capacity == blockSize(capacity) && takenBytes <= budget) {
        idleBlocks(capacity).push(buffer);
        idleBytes += capacity;
        return;
      }
      takenBytes -= capacity;
    }
    allocator.free(buffer);
  }

  private synchronized void list(Storage storage) {
    storage.older = newest;
    if (newest != null) {
      newest.newer = storage;
    }
    newest = storage;
  }

  private void unlist(Storage storage) {
    if (storage.newer == null) {
      newest = storage.older;
    } else {
      storage.newer.older = storage.older;
    }
    if (storage.older != null) {
      storage.older.newer = storage.newer;
    }
    storage.older = null;
    storage.newer = null;
  }

  private synchronized @Nullable Buffer reuse(long bytes) {
    Buffer buffer = idleBlocks(blockSize(bytes)).poll();
    if (buffer != null) {
      idleBytes -= buffer.capacity();
      countLive(bytes);
    }
    return buffer;
  }

  /** Tries ever dearer ways to find room. */
  private Buffer obtain(long bytes) {
    if (isCollectionDue(bytes)) {
      collect(bytes);
    }
    // Sizes that never recur must not pile up idle blocks.
    trimTo(Math.max(MIN_IDLE_BYTES, usage().peakBytes));
    List<Runnable> remedies =
        List.of(() -> {}, Scheduler.get()::drainUnlessInsideJob, () -> collect(bytes));
    OutOfMemoryError refusal = null;
    for (Runnable remedy : bytes <= usage().budgetBytes ? remedies : List.<Runnable>of()) {
      remedy.run();
      try {
        Buffer buffer = reuseOrTake(bytes);
        if (buffer != null) {
          return buffer;
        }
      } catch (OutOfMemoryError error) {
        refusal = error;
        trim();
      }
    }
    throw exhausted(bytes, refusal);
  }

  private @Nullable Buffer reuseOrTake(long bytes) {
    Buffer buffer = reuse(bytes);
    if (buffer == null) {
      buffer = take(blockSize(bytes), bytes);
    }
    if (buffer == null) {
      trim();
      buffer = take(blockSize(bytes), bytes);
    }
    // Rounding alone must not cause a refusal.
    return buffer != null ? buffer : take(Math.max(bytes, 1), bytes);
  }

  private @Nullable Buffer take(long capacity, long bytes) {
    synchronized (this) {
      if (capacity > budget - takenBytes) {
        return null;
      }
      takenBytes += capacity;
    }
    Buffer buffer = null;
    try {
      buffer = allocator.allocate(capacity);
      return buffer;
    } finally {
      synchronized (this) {
        if (buffer == null) {
          takenBytes -= capacity;
        } else {
          countLive(bytes);
        }
      }
    }
  }

  private void trimTo(long bytes) {
    var surplus = new ArrayList<Buffer>();
    synchronized (this) {
      // No idle block is larger than all of them together.
      for (int i = sizeClass(blockSize(idleBytes)); i >= 0 && idleBytes > bytes; i--) {
        while (idleBytes > bytes && !idle.get(i).isEmpty()) {
          Buffer buffer = idle.get(i).removeLast();
          idleBytes -= buffer.capacity();
          takenBytes -= buffer.capacity();
          surplus.add(buffer);
        }
      }
    }
    surplus.forEach(allocator::free);
  }

  private synchronized boolean isCollectionDue(long bytes) {
    return liveBytes >= nextCollectionBytes && bytes <= budget;
  }

  private void collect(long wanted) {
    Lease.reclaimUnreachable();
    synchronized (this) {
      nextCollectionBytes = Math.max(FIRST_COLLECTION_BYTES, 2 * liveBytes + wanted);
    }
  }

  private void countLive(long bytes) {
    liveBytes += bytes;
    peakBytes = Math.max(peakBytes, liveBytes);
  }

  private Deque<Buffer> idleBlocks(long blockSize) {
    return idle.get(sizeClass(blockSize));
  }

  private static int sizeClass(long blockSize) {
    int doubling = Long.SIZE - 1 - Long.numberOfLeadingZeros(blockSize);
    int step = (int) (blockSize >> (doubling - CLASS_BITS)) - CLASSES_PER_DOUBLING;
    return doubling * CLASSES_PER_DOUBLING + step;
  }

  private static long blockSize(long bytes) {
    long step = Math.max(MIN_BLOCK, Long.highestOneBit(bytes) / CLASSES_PER_DOUBLING);
    return Math.max(MIN_BLOCK, (bytes + step - 1) & -step);
  }

  private synchronized OutOfDeviceMemoryException exhausted(
      long bytes, @Nullable OutOfMemoryError refusal) {
    String message =
        String.format(
            Locale.ROOT,
            "%s cannot allocate %d bytes: %d are in use, of a budget of %d%s. Close arrays that are"
                + " no longer needed, use smaller ones, or set -Dhadron.memory.",
            context,
            bytes,
            takenBytes - idleBytes,
            budget,
            refusal == null ? "" : ", and the system has no more");
    return new OutOfDeviceMemoryException(message, refusal);
  }
}
