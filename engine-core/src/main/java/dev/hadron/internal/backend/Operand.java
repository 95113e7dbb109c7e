package dev.hadron.internal.backend;

import dev.hadron.internal.memory.Buffer;
import dev.hadron.internal.memory.HostBuffer;
import java.lang.foreign.MemorySegment;

/**
 * Where an operand's first element lies.
 *
 * @param offset in elements of the operand's dtype; for a workspace, in bytes
 */
public record Operand(Buffer buffer, long offset) {
  /** The whole buffer, if it is in host memory. */
  public MemorySegment segment() {
    return ((HostBuffer) buffer).segment();
  }

  public Operand plus(long elements) {
    return new Operand(buffer, offset + elements);
  }
}
