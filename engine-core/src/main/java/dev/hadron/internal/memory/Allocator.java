package dev.hadron.internal.memory;

/**
 * Gets a device's memory from the system. Called only when the {@link Pool} has no block to reuse.
 */
public interface Allocator {
  /**
   * Returns a block aligned to at least 64 bytes.
   *
   * @throws OutOfMemoryError if the system has none
   */
  Buffer allocate(long bytes);

  /** Gives a block back. A device with streams first waits for the work that uses it. */
  void free(Buffer buffer);

  /** The budget, unless the user sets one. */
  long defaultBudget();
}
