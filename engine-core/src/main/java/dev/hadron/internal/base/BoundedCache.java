package dev.hadron.internal.base;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * A map whose values' total weight is bounded. Reads take no lock. Eviction is by second chance:
 * the oldest entry goes unless it has been read since it was last considered.
 */
public final class BoundedCache<K, V> {
  private static final class Entry<K, V> {
    final K key;
    final V value;
    final long weight;
    boolean read; // racy on purpose: a lost update only changes which entry goes

    Entry(K key, V value, long weight) {
      this.key = key;
      this.value = value;
      this.weight = weight;
    }
  }

  private final Map<K, Entry<K, V>> entries = new ConcurrentHashMap<>();
  private final Deque<Entry<K, V>> oldestFirst = new ArrayDeque<>();
  private final long capacity;
  private final ToLongFunction<V> weigher;
  private final Consumer<V> onDrop;
  private long weight;

  /** Makes a cache that hands each value to {@code onDrop} when it no longer keeps it. */
  public BoundedCache(long capacity, ToLongFunction<V> weigher, Consumer<V> onDrop) {
    this.capacity = capacity;
    this.weigher = weigher;
    this.onDrop = onDrop;
  }

  public @Nullable V get(K key) {
    Entry<K, V> entry = entries.get(key);
    if (entry == null) {
      return null;
    }
    entry.read = true;
    return entry.value;
  }

  /** Returns the key's value, or makes one. Threads that miss together may each make their own. */
  public V get(K key, Function<K, V> maker) {
    V value = get(key);
    if (value == null) {
      value = maker.apply(key);
      put(key, value);
    }
    return value;
  }

  /** Adds or replaces a value. It stays at least until the next one is added, however heavy. */
  public synchronized void put(K key, V value) {
    var added = new Entry<>(key, value, weigher.applyAsLong(value));
    Entry<K, V> replaced = entries.put(key, added);
    if (replaced != null) {
      oldestFirst.remove(replaced);
      drop(replaced);
    }
    weight += added.weight;
    for (int chances = oldestFirst.size(); weight > capacity && !oldestFirst.isEmpty(); chances--) {
      Entry<K, V> oldest = oldestFirst.removeFirst();
      if (oldest.read && chances > 0) {
        oldest.read = false;
        oldestFirst.addLast(oldest);
      } else {
        entries.remove(oldest.key);
        drop(oldest);
      }
    }
    oldestFirst.addLast(added);
  }

  public synchronized void clear() {
    entries.clear();
    oldestFirst.forEach(this::drop);
    oldestFirst.clear();
  }

  public int size() {
    return entries.size();
  }

  private void drop(Entry<K, V> entry) {
    weight -= entry.weight;
    onDrop.accept(entry.value);
  }
}
