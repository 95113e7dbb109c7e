package dev.hadron.profiler;

import static java.util.Objects.requireNonNull;

import dev.hadron.Context;
import dev.hadron.profiler.internal.record.Category;
import dev.hadron.profiler.internal.record.MemoryTracker;
import dev.hadron.profiler.internal.record.MemoryTracker.Item;
import dev.hadron.profiler.internal.trace.Outputs;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A profiler's allocations at one moment, with those that were live when it started. Immutable. */
public final class MemoryProfile {
  /**
   * One allocation.
   *
   * @param name its scopes, kind, block or parameter, and operator, with colons between
   * @param kind {@code parameter}, {@code gradient}, {@code activation}, {@code optimizer_state} or
   *     {@code workspace}
   * @param actualBytes the size of the block that holds it
   * @param isReused whether that block was waiting in the pool
   */
  public record Row(
      String name,
      String kind,
      Context context,
      long requestedBytes,
      long actualBytes,
      boolean isReused) {}

  /** The allocations of one line of code that are still live. */
  public record Leak(String line, long count, long bytes) {}

  /** A spreadsheet would run such a cell as a formula. */
  private static final Pattern FORMULA = Pattern.compile("\\s*[=+\\-@]|[\\t\\r]");

  private final MemoryTracker.Snapshot snapshot;
  private final boolean hasLines;

  MemoryProfile(MemoryTracker.Snapshot snapshot, boolean hasLines) {
    this.snapshot = snapshot;
    this.hasLines = hasLines;
  }

  /**
   * Returns the allocations, oldest first: all that are live, and up to {@link
   * ProfilerOptions#maxEvents} that were freed.
   */
  public List<Row> allocations() {
    return rows(snapshot.all());
  }

  /** Returns how many more there were. The peak and the leaks cover those too. */
  public long dropped() {
    return snapshot.dropped();
  }

  /** Returns what was live when a device's live bytes were highest, largest first. */
  public List<Row> atPeak(Context device) {
    requireNonNull(device, "device");
    return rows(
        snapshot.devices().stream()
            .filter(use -> use.device().equals(device))
            .flatMap(use -> use.atPeak().stream())
            .toList());
  }

  /**
   * Returns what was allocated while recording and is still live, largest first. What blocks,
   * trainers and executors own is left out.
   *
   * @throws IllegalStateException unless {@link ProfilerOptions#leaks} is on
   */
  public List<Leak> leaks() {
    if (!hasLines) {
      throw new IllegalStateException(
          "leaks: no lines were recorded. Start the profiler with memory(true) and leaks(true).");
    }
    return snapshot.leaks().stream()
        .collect(Collectors.groupingBy(Item::line, Collectors.summarizingLong(Item::bytes)))
        .entrySet()
        .stream()
        .map(each -> new Leak(each.getKey(), each.getValue().getCount(), each.getValue().getSum()))
        .sorted(Comparator.comparingLong(Leak::bytes).reversed().thenComparing(Leak::line))
        .toList();
  }

  /**
   * Writes the {@link #allocations} with the columns of MXNet's memory profiler.
   *
   * @throws java.io.UncheckedIOException if it cannot; an earlier file is intact
   */
  public void writeCsv(Path file) {
    var text =
        new StringBuilder(
            line("Attribute Name", "Requested Size", "Device", "Actual Size", "Reuse?"));
    for (Item item : snapshot.all()) {
      text.append(
          line(
              item.name(),
              item.bytes(),
              Category.nameOf(item.device()),
              item.actualBytes(),
              item.isReused() ? 1 : 0));
    }
    if (dropped() > 0) {
      text.append(
          line(
              "dropped:" + dropped() + " allocations",
              snapshot.droppedBytes(),
              "all",
              snapshot.droppedBytes(),
              0));
    }
    Outputs.write(requireNonNull(file, "file"), text.toString());
  }

  private static List<Row> rows(List<Item> items) {
    return items.stream()
        .map(
            item ->
                new Row(
                    item.name(),
                    item.kind(),
                    item.device(),
                    item.bytes(),
                    item.actualBytes(),
                    item.isReused()))
        .toList();
  }

  private static String line(Object... cells) {
    return Stream.of(cells)
        .map(Object::toString)
        .map(
            cell ->
                (FORMULA.matcher(cell).lookingAt() ? "\"'" : "\"")
                    + cell.replace("\"", "\"\"")
                    + "\"")
        .collect(Collectors.joining(",", "", "\n"));
  }
}
