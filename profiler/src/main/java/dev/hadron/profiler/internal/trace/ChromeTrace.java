package dev.hadron.profiler.internal.trace;

import dev.hadron.Context;
import dev.hadron.internal.base.Attribution;
import dev.hadron.internal.engine.event.Outline;
import dev.hadron.internal.engine.event.TaskRun;
import dev.hadron.profiler.internal.record.Category;
import dev.hadron.profiler.internal.record.Event;
import dev.hadron.profiler.internal.record.Statistics;
import dev.hadron.profiler.internal.trace.TraceWriter.Track;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Lays out one dump's events: tasks hold operators, and an operator of several kernels holds those.
 */
final class ChromeTrace {
  /** One operator of one call on the tape. */
  private record Recorded(long tapeCall, long operatorCall) {}

  private record Moment(Track track, long time) {}

  private final TraceWriter out;
  private final Tracks tracks;
  private final Map<Recorded, Moment> forwards = new HashMap<>();

  private ChromeTrace(TraceWriter out, Tracks tracks) {
    this.out = out;
    this.tracks = tracks;
  }

  static void write(List<Event> events, OutputStream stream) throws IOException {
    List<Event.Timed> spans =
        events.stream()
            .filter(Event.Timed.class::isInstance)
            .map(Event.Timed.class::cast)
            .sorted(
                Comparator.comparingLong(Event.Timed::start).thenComparingLong(span -> -span.end()))
            .toList();
    try (var out = new TraceWriter(stream)) {
      var trace = new ChromeTrace(out, new Tracks(spans));
      Set<Event.Timed> crossing = crossing(spans);
      for (Event.Timed span : spans) {
        switch (span) {
          case Event.Task task -> trace.write(task);
          case Event.Interval interval -> trace.write(interval, crossing.contains(interval));
        }
      }
      for (Event event : events) {
        switch (event) {
          case Event.Count count -> out.count(count);
          case Event.Mark mark -> out.mark(trace.tracks.of(mark.actor(), Context.cpu()), mark);
          case Event.Timed _ -> {}
        }
      }
    }
  }

  /**
   * Finds the user's spans that were closed out of order, which cannot nest on their thread's
   * track.
   */
  private static Set<Event.Timed> crossing(List<Event.Timed> spans) {
    Set<Event.Timed> crossing = Collections.newSetFromMap(new IdentityHashMap<>());
    var open = new HashMap<Long, Deque<Event.Timed>>();
    for (Event.Timed span : spans) {
      if (span instanceof Event.Interval interval && !interval.isOnThread()) {
        continue;
      }
      Deque<Event.Timed> around = open.computeIfAbsent(span.actor().id(), _ -> new ArrayDeque<>());
      while (!around.isEmpty() && around.element().end() < span.end()) {
        Event.Timed earlier = around.element();
        if (earlier.end() > span.start() && earlier instanceof Event.Task) {
          crossing.add(span);
          break;
        } else if (earlier.end() > span.start()) {
          crossing.add(earlier);
        }
        around.pop();
      }
      if (!crossing.contains(span)) {
        around.push(span);
      }
    }
    return crossing;
  }

  private void write(Event.Interval span, boolean crosses) throws IOException {
    Track track = tracks.of(span.actor(), Context.cpu());
    Map<String, String> arguments =
        span.block().isEmpty() ? Map.of() : Map.of("block", span.block());
    if (span.isOnThread() && !crosses) {
      out.span(track, span.category(), span.name(), span.start(), span.end(), arguments);
    } else {
      out.asyncSpan(track, span.category(), span.name(), span.start(), span.end(), arguments);
    }
  }

  private void write(Event.Task task) throws IOException {
    TaskRun run = task.run();
    Track track = tracks.of(task.actor(), run.context());
    var arguments = new LinkedHashMap<String, Object>();
    arguments.put("block", run.site().path());
    addQueueAndTape(run, arguments);
    out.span(track, Category.TASK, run.name(), task.start(), task.end(), arguments);
    List<Outline.Kernel> kernels = run.outline().kernels();
    for (int first = 0, last = 0; last < task.kernels().count(); last++) {
      if (last + 1 == task.kernels().count()
          || !kernels.get(last + 1).operators().equals(kernels.get(first).operators())) {
        writeOperator(task, track, first, last);
        first = last + 1;
      }
    }
  }

  /** Writes a run of kernels that serve the same operators. */
  private void writeOperator(Event.Task task, Track track, int first, int last) throws IOException {
    TaskRun run = task.run();
    List<Outline.Kernel> kernels = run.outline().kernels().subList(first, last + 1);
    List<Outline.Operator> operators =
        kernels.getFirst().operators().stream().map(run.outline().operators()::get).toList();
    var arguments = new LinkedHashMap<String, Object>();
    arguments.put(
        "block",
        joined(operators.stream().map(each -> run.site().resolve(each.site()).path()), " + "));
    arguments.put("shapes", operators.getFirst().shapes());
    arguments.put(
        "dtype",
        operators.getFirst().dtype().isEmpty()
            ? kernels.getLast().outputs().split(" ", 2)[0]
            : operators.getFirst().dtype());
    arguments.put("backend", joined(kernels.stream().map(Outline.Kernel::implementation), ", "));
    addQueueAndTape(run, arguments);
    long start = task.kernels().start(first);
    long end = task.kernels().end(last);
    out.span(
        track,
        Category.OPERATOR,
        joined(operators.stream().map(each -> Statistics.nameOf(run, each)), "+"),
        start,
        end,
        arguments);
    link(run, operators, new Moment(track, start));
    for (int i = first; first < last && i <= last; i++) {
      Outline.Kernel kernel = run.outline().kernels().get(i);
      out.span(
          track,
          Category.KERNEL,
          kernel.name(),
          task.kernels().start(i),
          task.kernels().end(i),
          new TreeMap<>(
              Map.of(
                  "backend",
                  kernel.implementation(),
                  "inputs",
                  kernel.inputs(),
                  "outputs",
                  kernel.outputs())));
    }
  }

  /** Draws an arrow to an operator's gradient, where that begins. */
  private void link(TaskRun run, List<Outline.Operator> operators, Moment here) throws IOException {
    for (Outline.Operator operator : operators) {
      Moment forward = forwards.remove(new Recorded(run.differentiated(), operator.call()));
      if (forward != null) {
        out.flow(
            Category.OPERATOR,
            "forward_backward",
            forward.track,
            forward.time,
            here.track,
            here.time);
      }
      if (run.recorded() != Attribution.NO_CALL) {
        forwards.putIfAbsent(new Recorded(run.recorded(), operator.call()), here);
      }
    }
  }

  private static void addQueueAndTape(TaskRun run, Map<String, Object> arguments) {
    if (run.queuedNanos() != TaskRun.UNKNOWN) {
      arguments.put("queued_us", TraceWriter.microseconds(run.queuedNanos()));
    }
    if (run.recorded() != Attribution.NO_CALL) {
      arguments.put("forward", run.recorded());
    }
    if (run.differentiated() != Attribution.NO_CALL) {
      arguments.put("backward_of", run.differentiated());
    }
  }

  private static String joined(Stream<String> parts, String separator) {
    return parts.distinct().collect(Collectors.joining(separator));
  }
}
