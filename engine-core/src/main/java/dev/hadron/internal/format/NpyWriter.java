package dev.hadron.internal.format;

import dev.hadron.internal.format.ArrayWriter.Source;
import java.io.IOException;
import java.nio.channels.WritableByteChannel;
import java.util.List;

/** Writes NumPy's file of one array, which has no place for its name. */
final class NpyWriter {
  private NpyWriter() {}

  static void write(WritableByteChannel channel, List<Source> arrays) throws IOException {
    if (arrays.size() != 1) {
      throw new IOException(
          "a .npy file holds exactly one array, but there are " + arrays.size() + ". Use .npz.");
    }
    Source array = arrays.getFirst();
    Bytes.write(channel, NpyHeader.encode(array.name(), array.type()));
    array.values().lendTo(values -> Bytes.write(channel, values));
  }
}
