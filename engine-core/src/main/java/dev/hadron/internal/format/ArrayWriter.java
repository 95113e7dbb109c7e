package dev.hadron.internal.format;

import dev.hadron.internal.ir.TensorType;
import java.io.IOException;
import java.nio.channels.WritableByteChannel;
import java.util.List;

/** Writes a whole file, asking for one array's values at a time. */
@FunctionalInterface
public interface ArrayWriter {
  /** One array to save. */
  record Source(String name, TensorType type, Values values) {}

  /** Lends an array's row-major bytes, which the user must not keep. */
  @FunctionalInterface
  interface Values {
    void lendTo(MemoryUser user) throws IOException;
  }

  /** Leaves the channel open. */
  void write(WritableByteChannel channel, List<Source> arrays) throws IOException;
}
