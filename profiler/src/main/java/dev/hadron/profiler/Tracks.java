package dev.hadron.profiler;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Chooses each thread's track. A program may use a virtual thread for each batch or request, so
 * threads of one name whose work does not overlap in time share a track.
 */
final class Tracks {
  /** Named by the first thread that took it. */
  private static final class Track {
    final long id;
    long busyUntil;

    Track(long id) {
      this.id = id;
    }
  }

  private final Map<Long, Long> lastEnds = new HashMap<>();
  private final Map<Long, Track> byThread = new HashMap<>();
  private final Map<String, List<Track>> byName = new HashMap<>();

  Tracks(List<Recording.Span> spans) {
    spans.forEach(
        span -> lastEnds.merge(span.threadId(), span.start() + span.duration(), Math::max));
  }

  /** Returns the number of a span's track. Ask in the order that the spans start. */
  long of(Recording.Span span) {
    return byThread.computeIfAbsent(
            span.threadId(),
            thread -> {
              List<Track> namesakes =
                  byName.computeIfAbsent(span.threadName(), _ -> new ArrayList<>());
              Track track =
                  namesakes.stream()
                      .filter(each -> each.busyUntil < span.start())
                      .findFirst()
                      .orElseGet(() -> new Track(thread));
              if (track.id == thread) {
                namesakes.add(track);
              }
              track.busyUntil = requireNonNull(lastEnds.get(thread));
              return track;
            })
        .id;
  }
}
