package dev.hadron.profiler;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.StreamWriteFeature;
import dev.hadron.Context;
import dev.hadron.engine.event.Activity;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * Writes the Trace Event Format: a process for each device, a track for each thread, one event a
 * span.
 */
final class ChromeTrace {
  private static final JsonFactory JSON =
      JsonFactory.builder().disable(StreamWriteFeature.AUTO_CLOSE_TARGET).build();

  private record Track(int process, long thread) {}

  private final JsonGenerator out;
  private final Tracks threads;
  private final Map<Context, Integer> processes = new HashMap<>();
  private final Set<Track> tracks = new HashSet<>();

  private ChromeTrace(JsonGenerator out, Tracks threads) {
    this.out = out;
    this.threads = threads;
  }

  static void write(Recording.Snapshot recording, OutputStream stream) throws IOException {
    try (JsonGenerator out = JSON.createGenerator(stream)) {
      var trace = new ChromeTrace(out, new Tracks(recording.spans()));
      out.writeStartObject();
      out.writeArrayFieldStart("traceEvents");
      for (Recording.Span span :
          recording.spans().stream()
              .sorted(Comparator.comparingLong(Recording.Span::start))
              .toList()) {
        trace.writeSpan(span);
      }
      out.writeEndArray();
      out.writeStringField("displayTimeUnit", "ms");
      out.writeObjectFieldStart("otherData");
      out.writeNumberField("droppedEvents", recording.dropped());
      out.writeEndObject();
      out.writeEndObject();
    }
  }

  private void writeSpan(Recording.Span span) throws IOException {
    Activity activity = span.activity();
    startEvent(activity.name(), "X", trackOf(span));
    out.writeStringField("cat", activity.kind().name().toLowerCase(Locale.ROOT));
    out.writeNumberField("ts", microseconds(span.start()));
    out.writeNumberField("dur", microseconds(span.duration()));
    endEvent(activity.details());
  }

  /** Names a process or a track the first time that it appears. */
  private Track trackOf(Recording.Span span) throws IOException {
    Context device = span.activity().device();
    boolean isNewDevice = !processes.containsKey(device);
    var track =
        new Track(processes.computeIfAbsent(device, _ -> processes.size()), threads.of(span));
    if (isNewDevice) {
      startEvent("process_name", "M", track);
      endEvent(Map.of("name", (device.isGpu() ? "gpu/" : "cpu/") + device.index()));
    }
    if (tracks.add(track)) {
      startEvent("thread_name", "M", track);
      endEvent(Map.of("name", span.threadName()));
    }
    return track;
  }

  private void startEvent(String name, String phase, Track track) throws IOException {
    out.writeStartObject();
    out.writeStringField("name", name);
    out.writeStringField("ph", phase);
    out.writeNumberField("pid", track.process);
    out.writeNumberField("tid", track.thread);
  }

  private void endEvent(Map<String, String> arguments) throws IOException {
    out.writeObjectFieldStart("args");
    for (var argument : new TreeMap<>(arguments).entrySet()) {
      out.writeStringField(argument.getKey(), argument.getValue());
    }
    out.writeEndObject();
    out.writeEndObject();
  }

  private static BigDecimal microseconds(long nanoseconds) {
    return BigDecimal.valueOf(nanoseconds, 3);
  }
}
