package dev.hadron.internal.runtime;

import dev.hadron.Context;
import dev.hadron.internal.base.Attribution;
import dev.hadron.internal.base.BoundedCache;
import dev.hadron.internal.compile.plan.Plan;
import dev.hadron.internal.memory.Owned;
import dev.hadron.internal.memory.Purpose;
import dev.hadron.internal.memory.Storage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/*
 * Arenas: there is one for each device, as large as the largest run has needed. A run overwrites
 *         its variable, so the engine orders the runs and no failure passes from one to the next.
 *         To grow, it is replaced, and earlier runs keep the old one until they end.
 * Locks:  memory and native objects are made without the lock, since making them may wait.
 */
/** The memory and native objects of a {@link Residence}. */
final class Holdings implements Owned {
  /** Enough for a large network, forward and backward, at a few shapes. */
  private static final int MAX_PINNED_STEPS = 4096;

  private record Pins(List<Runnable> releases) {}

  private final Map<Context, Storage> arenas = new HashMap<>();
  private final BoundedCache<Object, Pins> pinnedPlans =
      new BoundedCache<>(
          MAX_PINNED_STEPS,
          pins -> 1 + pins.releases.size(),
          pins -> pins.releases.forEach(Runnable::run));
  private boolean isClosed;

  /** Returns a new reference to an arena of at least this size, or null after a close. */
  @Nullable Storage acquireArena(Context context, long bytes) {
    synchronized (this) {
      if (isClosed) {
        return null;
      }
      Storage kept = arenas.get(context);
      if (kept != null && kept.requestedBytes() >= bytes) {
        kept.retain();
        return kept;
      }
      // First, so that the budget need not cover both.
      release(arenas.remove(context));
    }
    Storage larger =
        Devices.pool(context)
            .allocate(
                bytes,
                new Purpose(
                    Purpose.Kind.WORKSPACE, Attribution.current().site(), "staticAlloc", true));
    keep(context, larger);
    return larger;
  }

  private synchronized void keep(Context context, Storage arena) {
    Storage rival = arenas.get(context);
    if (!isClosed && (rival == null || rival.requestedBytes() < arena.requestedBytes())) {
      arena.retain();
      release(arenas.put(context, arena));
    }
  }

  /** Keeps the plan's kernels ready until the close, or until newer plans need the room. */
  void pin(Plan plan) {
    var releases = new ArrayList<Runnable>();
    try {
      plan.steps().forEach(step -> releases.add(step.kernel().pin()));
    } finally {
      keep(new Pins(releases));
    }
  }

  private synchronized void keep(Pins pins) {
    pinnedPlans.put(new Object(), pins);
    if (isClosed) {
      pinnedPlans.clear();
    }
  }

  synchronized boolean isClosed() {
    return isClosed;
  }

  @Override
  public synchronized void close() {
    isClosed = true;
    arenas.values().forEach(Storage::release);
    arenas.clear();
    pinnedPlans.clear();
  }

  private static void release(@Nullable Storage arena) {
    if (arena != null) {
      arena.release();
    }
  }

  @Override
  public String toString() {
    return "what a block keeps for staticAlloc or staticShape";
  }
}
