package dev.hadron.engine.event;

import org.jspecify.annotations.Nullable;

/**
 * Hears what the engine does, on the thread that does it. Methods must be quick and thread-safe,
 * and must not use arrays. What they throw is logged and goes no further.
 *
 * <p>Each method returns what to call at the end, or null. So a listener hears the end of exactly
 * what it heard begin, even if it is added or removed in between.
 */
public interface EngineListener {
  /** Hears the end of an activity or an allocation. */
  @FunctionalInterface
  interface Exit {
    /** Called once. An activity ends on the thread where it began; storage is freed on any. */
    void onExit();
  }

  /** Called when an activity begins. */
  @Nullable Exit onEnter(Activity activity);

  /** Called when storage is allocated. */
  default @Nullable Exit onAllocate(Allocation allocation) {
    return null;
  }
}
