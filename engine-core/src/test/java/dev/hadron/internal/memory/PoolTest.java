package dev.hadron.internal.memory;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.hadron.Context;
import dev.hadron.OutOfDeviceMemoryException;
import java.util.ArrayList;
import java.util.SplittableRandom;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class PoolTest {
  private static final Purpose PURPOSE = Purpose.ofResult("test");

  private static final int BUDGET = 1 << 20;

  private record Block(long capacity) implements Buffer {}

  private static final class CountingAllocator implements Allocator {
    long outstanding;
    int calls;
    boolean refuses;

    @Override
    public Buffer allocate(long bytes) {
      if (refuses) {
        throw new OutOfMemoryError("the system has none");
      }
      calls++;
      outstanding += bytes;
      return new Block(bytes);
    }

    @Override
    public void free(Buffer buffer) {
      outstanding -= buffer.capacity();
    }

    @Override
    public long defaultBudget() {
      return BUDGET;
    }
  }

  private final CountingAllocator system = new CountingAllocator();
  private final Pool pool = new Pool(Context.cpu(), system);

  @Test
  void aFreedBlockIsReusedAndCanBeHandedBack() {
    pool.allocate(1000, PURPOSE).release();
    pool.allocate(1010, PURPOSE).release();
    assertEquals(1, system.calls);
    assertEquals(new Pool.Usage(0, 1010, 1024, BUDGET), pool.usage());
    pool.trim();
    assertEquals(0, system.outstanding);
  }

  @Test
  void aRefusalGivesTheFiguresAndSmallRequestsStillWork() {
    Storage held = pool.allocate(4096, PURPOSE);
    var thrown =
        assertThrows(OutOfDeviceMemoryException.class, () -> pool.allocate(BUDGET, PURPOSE));
    assertTrue(
        thrown
            .getMessage()
            .startsWith(
                "cpu(0) cannot allocate 1048576 bytes: 4096 are in use, of a budget of 1048576"),
        thrown.getMessage());
    assertEquals(16, pool.allocate(16, PURPOSE).requestedBytes());
    held.release();
  }

  @Test
  void neitherIdleBlocksNorRoundingCauseARefusal() {
    pool.allocate(BUDGET / 2, PURPOSE).release();
    Storage small = pool.allocate(64, PURPOSE);
    assertEquals(BUDGET - 64, pool.allocate(BUDGET - 64, PURPOSE).buffer().capacity());
    small.release();
  }

  @Test
  void theSystemsRefusalIsCatchableAndBooksNothing() {
    system.refuses = true;
    assertInstanceOf(
        OutOfMemoryError.class,
        assertThrows(OutOfDeviceMemoryException.class, () -> pool.allocate(100, PURPOSE))
            .getCause());
    system.refuses = false;
    assertEquals(BUDGET, pool.allocate(BUDGET, PURPOSE).requestedBytes());
  }

  @Test
  void releasedStorageCannotBeRetained() {
    Storage storage = pool.allocate(8, PURPOSE);
    storage.release();
    assertFalse(storage.tryRetain());
  }

  @Property(tries = 50)
  void theBooksBalanceAndTheBudgetHolds(@ForAll long seed) {
    var random = new SplittableRandom(seed);
    var allocator = new CountingAllocator();
    var books = new Pool(Context.cpu(), allocator);
    var held = new ArrayList<Storage>();
    for (int step = 0; step < 300; step++) {
      if (held.size() == 8 || (!held.isEmpty() && random.nextBoolean())) {
        held.remove(random.nextInt(held.size())).release();
      } else {
        held.add(books.allocate(random.nextLong(BUDGET / 10) >> random.nextInt(14), PURPOSE));
        assertTrue(held.getLast().buffer().capacity() >= held.getLast().requestedBytes());
      }
      assertEquals(
          held.stream().mapToLong(Storage::requestedBytes).sum(), books.usage().liveBytes());
      assertEquals(
          allocator.outstanding,
          held.stream().mapToLong(each -> each.buffer().capacity()).sum()
              + books.usage().pooledBytes());
      assertTrue(allocator.outstanding <= BUDGET);
    }
  }
}
