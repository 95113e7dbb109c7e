package dev.hadron.internal.format;

import static java.util.Objects.requireNonNull;

import dev.hadron.internal.format.ArrayWriter.Source;
import dev.hadron.internal.format.SafetensorsHeader.Slot;
import dev.hadron.internal.ir.TensorType;
import java.io.IOException;
import java.nio.channels.WritableByteChannel;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;

/** Writes a safetensors file, whose header keeps the caller's order. */
final class SafetensorsWriter {
  private SafetensorsWriter() {}

  static void write(WritableByteChannel channel, List<Source> arrays) throws IOException {
    // Readers map the file, and padding is forbidden. With the widest first, all are aligned.
    List<Source> widestFirst =
        arrays.stream()
            .sorted(Comparator.comparingInt(array -> -array.type().dtype().bytes()))
            .toList();
    var slots = new HashMap<String, Slot>();
    long begin = 0;
    for (Source array : widestFirst) {
      TensorType type = array.type();
      long end = begin + type.bytes();
      slots.put(
          array.name(), new Slot(array.name(), Element.of(type.dtype()), type.shape(), begin, end));
      begin = end;
    }
    Bytes.write(
        channel,
        SafetensorsHeader.encode(
            arrays.stream().map(array -> requireNonNull(slots.get(array.name()))).toList()));
    for (Source array : widestFirst) {
      array.values().lendTo(values -> Bytes.write(channel, values));
    }
  }
}
