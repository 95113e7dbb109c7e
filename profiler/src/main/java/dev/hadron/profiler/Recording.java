package dev.hadron.profiler;

import dev.hadron.engine.event.Activity;
import dev.hadron.engine.event.EngineListener;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Keeps the tasks and operators that have ended, up to a limit. */
final class Recording implements EngineListener {
  /** One activity. Times are in nanoseconds from the start of the recording. */
  record Span(Activity activity, long threadId, String threadName, long start, long duration) {}

  record Snapshot(List<Span> spans, long dropped) {}

  private final int limit;
  private final long origin = System.nanoTime();
  private final List<Span> spans = new ArrayList<>();

  /** A run repeats a few activities many times, so each is stored once. */
  private final Map<Activity, Activity> distinct = new HashMap<>();

  private long dropped;

  Recording(int limit) {
    this.limit = limit;
  }

  @Override
  public @Nullable Exit onEnter(Activity activity) {
    if (activity.kind() == Activity.Kind.API_CALL) {
      return null;
    }
    long start = System.nanoTime();
    return () -> add(activity, start, System.nanoTime());
  }

  private synchronized void add(Activity activity, long start, long end) {
    if (spans.size() == limit) {
      dropped++;
      return;
    }
    Thread thread = Thread.currentThread();
    spans.add(
        new Span(
            distinct.computeIfAbsent(activity, first -> first),
            thread.threadId(),
            thread.getName(),
            start - origin,
            end - start));
  }

  synchronized Snapshot snapshot() {
    return new Snapshot(List.copyOf(spans), dropped);
  }
}
