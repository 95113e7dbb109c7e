package dev.hadron.profiler.internal.record;

import static java.util.Objects.requireNonNull;

import dev.hadron.Context;
import dev.hadron.internal.memory.Purpose;
import dev.hadron.internal.memory.Storage;
import dev.hadron.internal.runtime.Devices;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.IntSupplier;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/*
 * Start: storage that is older than the recording is found in the pools. It may be announced too,
 *        or be freed meanwhile, so adding is idempotent and passes over what has been released.
 * Names: an array is often named after it is made, as a parameter is. So a name is read late.
 * Peak:  what was live then is what is still live of that, and what has been freed since.
 */
/** Follows each device's storage. Thread-safe. */
public final class MemoryTracker {
  /**
   * One allocation.
   *
   * @param line where the user's code made it, or nothing if that was not recorded
   */
  public record Item(
      Purpose purpose,
      Context device,
      long bytes,
      long actualBytes,
      boolean isReused,
      String line) {
    /** Such as {@code train:activation:Net.0:Convolution}. */
    public String name() {
      return Stream.of(purpose.site().scope(), kind(), purpose.site().block(), purpose.operator())
          .filter(part -> !part.isEmpty())
          .collect(Collectors.joining(":"));
    }

    public String kind() {
      return purpose.kind().name().toLowerCase(Locale.ROOT);
    }
  }

  /** One device: what was live at its peak, and its live bytes over time. */
  public record Use(Context device, List<Item> atPeak, Timeline.Series series) {}

  /**
   * All that is known at one moment.
   *
   * @param all those that are live, and those that were freed while there was room, oldest first
   * @param leaks what was made with its line recorded, is still live, and has no owner
   */
  public record Snapshot(
      List<Item> all, long dropped, long droppedBytes, List<Use> devices, List<Item> leaks) {}

  /** Hears a device's live bytes at each change. */
  interface Gauge {
    void set(Context device, long time, long bytes);
  }

  private static final class Entry {
    final long number;
    final String line;
    @Nullable Storage storage;
    @Nullable Item freed;

    Entry(long number, String line, Storage storage) {
      this.number = number;
      this.line = line;
      this.storage = storage;
    }

    Item item() {
      Storage live = storage;
      return live == null
          ? requireNonNull(freed)
          : new Item(
              live.purpose(),
              live.context(),
              live.requestedBytes(),
              live.actualBytes(),
              live.isReused(),
              line);
    }
  }

  private static final class DeviceState {
    final Map<Storage, Entry> live = new LinkedHashMap<>();
    final List<Entry> freedSincePeak = new ArrayList<>();
    final Timeline timeline = new Timeline();
    long liveBytes;
    long peakBytes;
    long lastAtPeak;
  }

  private final Map<Context, DeviceState> devices = new LinkedHashMap<>();
  private final List<Entry> freed = new ArrayList<>();
  private final IntSupplier limit;
  private final LongSupplier clock;
  private final Gauge gauge;
  private long count;
  private long droppedBytes;

  MemoryTracker(IntSupplier limit, LongSupplier clock, Gauge gauge) {
    this.limit = limit;
    this.clock = clock;
    this.gauge = gauge;
  }

  /** Catches up with what was allocated and freed while nothing was heard. */
  synchronized void survey() {
    forgetReleased();
    Devices.pools().forEach(pool -> pool.live().forEach(storage -> add(storage, "")));
    devices.forEach(this::publish);
  }

  synchronized void onAllocate(Storage storage, String line) {
    if (add(storage, line)) {
      publish(storage.context(), stateOf(storage));
    }
  }

  synchronized void onFree(Storage storage) {
    if (remove(storage)) {
      publish(storage.context(), stateOf(storage));
    }
  }

  synchronized Snapshot snapshot(long until) {
    forgetReleased();
    List<Entry> listed =
        Stream.concat(
                freed.stream(),
                devices.values().stream().flatMap(state -> state.live.values().stream()))
            .sorted(Comparator.comparingLong(entry -> entry.number))
            .toList();
    return new Snapshot(
        listed.stream().map(Entry::item).toList(),
        count - listed.size(),
        droppedBytes,
        devices.entrySet().stream()
            .map(
                each ->
                    new Use(
                        each.getKey(),
                        atPeak(each.getValue()),
                        each.getValue().timeline.until(until)))
            .toList(),
        devices.values().stream()
            .flatMap(state -> state.live.values().stream())
            .map(Entry::item)
            .filter(item -> !item.line.isEmpty() && !item.purpose.isOwned())
            .toList());
  }

  private boolean add(Storage storage, String line) {
    DeviceState state = stateOf(storage);
    if (storage.isReleased() || state.live.containsKey(storage)) {
      return false;
    }
    var entry = new Entry(++count, line, storage);

    state.live.put(storage, entry);
    state.liveBytes += storage.requestedBytes();
    if (state.liveBytes > state.peakBytes) {
      state.peakBytes = state.liveBytes;
      state.lastAtPeak = entry.number;
      state.freedSincePeak.clear();
    }
    return true;
  }

  private boolean remove(Storage storage) {
    DeviceState state = stateOf(storage);
    Entry entry = state.live.remove(storage);
    if (entry == null) {
      return false;
    }
    entry.freed = entry.item();
    entry.storage = null;
    if (freed.size() < limit.getAsInt()) {
      freed.add(entry);
    } else {
      droppedBytes += storage.requestedBytes();
    }
    state.liveBytes -= storage.requestedBytes();
    if (entry.number <= state.lastAtPeak) {
      state.freedSincePeak.add(entry);
    }
    return true;
  }

  private void forgetReleased() {
    devices.values().stream()
        .flatMap(state -> state.live.keySet().stream())
        .filter(Storage::isReleased)
        .toList()
        .forEach(this::remove);
  }

  private void publish(Context device, DeviceState state) {
    long now = clock.getAsLong();
    state.timeline.set(now, state.liveBytes);
    gauge.set(device, now, state.liveBytes);
  }

  private DeviceState stateOf(Storage storage) {
    return devices.computeIfAbsent(storage.context(), _ -> new DeviceState());
  }

  private static List<Item> atPeak(DeviceState state) {
    return Stream.concat(state.live.values().stream(), state.freedSincePeak.stream())
        .filter(entry -> entry.number <= state.lastAtPeak)
        .map(Entry::item)
        .sorted(Comparator.comparingLong(Item::bytes).reversed())
        .toList();
  }
}
