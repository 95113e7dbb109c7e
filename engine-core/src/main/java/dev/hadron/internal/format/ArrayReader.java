package dev.hadron.internal.format;

import dev.hadron.internal.ir.Layout;
import java.io.Closeable;
import java.io.IOException;
import java.util.Map;

/** An open file. Its whole index is read and checked first, so no size is taken on trust. */
public interface ArrayReader extends Closeable {
  /** One array. Its layout has no gaps, and {@code filler} takes memory of just its size. */
  record Entry(Layout layout, MemoryUser filler) {}

  /** Returns the entries in file order. An array without a name is named by its position. */
  Map<String, Entry> readIndex() throws IOException;
}
