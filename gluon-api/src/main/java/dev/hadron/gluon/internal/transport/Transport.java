package dev.hadron.gluon.internal.transport;

import dev.hadron.DType;
import java.lang.foreign.MemorySegment;
import java.util.Optional;

/**
 * The collective calls among the processes of a job. All make the same calls, one at a time, on
 * memory of equal size.
 */
public interface Transport extends AutoCloseable {
  /** Joins a job. Found by {@link java.util.ServiceLoader}. */
  interface Provider {
    /** Gives nothing for a process that was started alone. */
    Optional<Transport> open();
  }

  int rank();

  int size();

  /** Replaces float32, float64 or int64 elements by their sums over all ranks. */
  void sum(MemorySegment elements, DType dtype);

  /** Replaces the bytes by rank 0's. */
  void broadcast(MemorySegment bytes);

  /** Fills {@code all} with each rank's {@code own}, in turn. */
  void gather(MemorySegment own, MemorySegment all);

  @Override
  void close();
}
