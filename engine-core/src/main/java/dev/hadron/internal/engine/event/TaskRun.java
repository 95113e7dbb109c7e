package dev.hadron.internal.engine.event;

import dev.hadron.Context;
import dev.hadron.engine.event.Activity;
import dev.hadron.internal.base.Site;

/**
 * One task.
 *
 * @param queuedNanos the time since its push, or {@link #UNKNOWN} if nothing was listening then
 * @param recorded its call's number on the tape, if it has one
 * @param differentiated the number of the call whose gradient it computes, if it does
 */
public record TaskRun(
    String name,
    Context context,
    Site site,
    long queuedNanos,
    long recorded,
    long differentiated,
    Outline outline)
    implements Activity {
  public static final long UNKNOWN = Long.MIN_VALUE;

  /** The engine's only clock. It is read only while something listens. */
  public static long now() {
    return System.nanoTime();
  }

  @Override
  public Kind kind() {
    return Kind.TASK;
  }
}
