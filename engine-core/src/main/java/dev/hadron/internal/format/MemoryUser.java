package dev.hadron.internal.format;

import java.io.IOException;
import java.lang.foreign.MemorySegment;

/** Moves an array's bytes between memory and a file. */
@FunctionalInterface
public interface MemoryUser {
  void use(MemorySegment memory) throws IOException;
}
