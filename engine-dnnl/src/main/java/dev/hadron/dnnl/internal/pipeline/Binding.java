package dev.hadron.dnnl.internal.pipeline;

import dev.hadron.internal.backend.Launch;
import dev.hadron.internal.backend.Operand;
import java.lang.foreign.MemorySegment;

/** The memory that one argument of a primitive is given in each run. */
public sealed interface Binding {
  /** An input of the kernel. */
  record Input(int position) implements Binding {}

  /** An output of the kernel. */
  record Output(int position) implements Binding {}

  /** A range of the kernel's workspace. */
  record Scratch(long offset) implements Binding {}

  /** Returns the memory. Slicing checks the bounds that native code would not. */
  default MemorySegment resolve(Launch launch, long bytes) {
    return switch (this) {
      case Input(int position) -> slice(launch.input(position), bytes);
      case Output(int position) -> slice(launch.output(position), bytes);
      case Scratch(long offset) ->
          launch.workspace().segment().asSlice(launch.workspace().offset() + offset, bytes);
    };
  }

  /** Returns the first elements of the memory, for Java code. */
  default Floats floats(Launch launch, long count) {
    return new Floats(resolve(launch, count * Float.BYTES));
  }

  private static MemorySegment slice(Operand operand, long bytes) {
    return operand.segment().asSlice(operand.offset() * Float.BYTES, bytes);
  }
}
