package dev.hadron.internal.memory;

import java.lang.foreign.MemorySegment;

/** Memory that Java can address. Access is bounds-checked, and throws once it has been freed. */
public interface HostBuffer extends Buffer {
  MemorySegment segment();

  @Override
  default long capacity() {
    return segment().byteSize();
  }
}
