package dev.hadron.internal.base;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class BoundedCacheTest {
  private final List<String> dropped = new ArrayList<>();
  private final BoundedCache<Integer, String> cache =
      new BoundedCache<>(3, String::length, dropped::add);

  @Test
  void evictsTheOldestEntryThatHasNotBeenRead() {
    List.of("a", "b", "c").forEach(value -> cache.put(cache.size(), value));
    assertEquals("a", cache.get(0));
    cache.put(3, "d");
    assertEquals(List.of("b"), dropped);
  }

  @Test
  void keepsAnEntryHeavierThanItselfUntilTheNext() {
    cache.put(0, "a");
    cache.put(1, "heavy");
    assertEquals("heavy", cache.get(1));
    cache.put(2, "b");
    assertEquals(List.of("a", "heavy"), dropped);
  }

  @Test
  void dropsEachValueOnce() {
    cache.put(0, "a");
    cache.put(0, "b");
    cache.clear();
    assertEquals(List.of("a", "b"), dropped);
    assertNull(cache.get(0));
  }
}
