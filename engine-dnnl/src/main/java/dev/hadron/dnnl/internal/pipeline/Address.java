package dev.hadron.dnnl.internal.pipeline;

import java.lang.foreign.MemorySegment;
import org.bytedeco.javacpp.Pointer;

/**
 * Shows JavaCPP memory that it does not own. Its own allocations are avoided throughout: each
 * checks the whole process against a limit derived from the heap's size, and throws beyond it.
 */
final class Address extends Pointer {
  Address(MemorySegment memory) {
    address = memory.address();
  }
}
