package dev.hadron.internal.format;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.util.Map;

/** Reads NumPy's file of one unnamed array. */
record NpyReader(FileChannel channel) implements ArrayReader {
  @Override
  public Map<String, Entry> readIndex() throws IOException {
    Input input = Input.of(channel);
    NpyHeader header = NpyHeader.read(input);
    return Map.of(
        "0",
        new Entry(
            header.layout(),
            memory ->
                header
                    .element()
                    .read(input.at(input.position(), "array '0'"), header.order(), memory)));
  }

  @Override
  public void close() throws IOException {
    channel.close();
  }
}
