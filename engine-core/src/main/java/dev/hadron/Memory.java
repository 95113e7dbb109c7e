package dev.hadron;

import dev.hadron.internal.memory.Lease;
import dev.hadron.internal.memory.Pool;
import dev.hadron.internal.runtime.Devices;

/** Each device's off-heap memory. The budget is set with {@code -Dhadron.memory=4g}, or here. */
public final class Memory {
  /** One device's figures at one moment. */
  public static final class Stats {
    private final Pool.Usage usage;

    private Stats(Pool.Usage usage) {
      this.usage = usage;
    }

    /** Returns the bytes that arrays, recorded gradients and queued work hold. */
    public long liveBytes() {
      return usage.liveBytes();
    }

    /** Returns the most bytes that have been live at once. */
    public long peakBytes() {
      return usage.peakBytes();
    }

    /** Returns the bytes that are free but kept for reuse. */
    public long pooledBytes() {
      return usage.pooledBytes();
    }

    /** Returns the limit on live and pooled bytes together. */
    public long budgetBytes() {
      return usage.budgetBytes();
    }

    @Override
    public String toString() {
      return liveBytes()
          + " bytes live (peak "
          + peakBytes()
          + "), "
          + pooledBytes()
          + " pooled, of a budget of "
          + budgetBytes();
    }
  }

  private Memory() {}

  /**
   * Returns the figures now. Queued work holds its operands, so wait for the engine before
   * comparing them.
   */
  public static Stats stats(Context device) {
    Lease.reclaimQueued();
    return new Stats(Devices.pool(device).usage());
  }

  /** Hands the pooled bytes back to the system. */
  public static void trim(Context device) {
    Devices.pool(device).trim();
  }

  /** Sets the budget. An array that does not fit in it gives {@link OutOfDeviceMemoryException}. */
  public static void setBudget(Context device, long bytes) {
    if (bytes <= 0) {
      throw new IllegalArgumentException(
          "setBudget: the budget must be positive, but it is " + bytes);
    }
    Devices.pool(device).setBudget(bytes);
  }
}
