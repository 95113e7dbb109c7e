package dev.hadron.internal.format;

import dev.hadron.internal.format.SafetensorsHeader.Slot;
import dev.hadron.internal.ir.Layout;
import dev.hadron.internal.ir.TensorType;
import java.io.IOException;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads a safetensors file, in the order of its header. */
record SafetensorsReader(FileChannel channel) implements ArrayReader {
  @Override
  public Map<String, Entry> readIndex() throws IOException {
    Input input = Input.of(channel);
    List<Slot> slots = SafetensorsHeader.read(input);
    long start = input.position();
    requireExactCover(slots, input);
    var index = new LinkedHashMap<String, Entry>();
    for (Slot slot : slots) {
      Input values = input.at(start + slot.begin(), "array " + Names.quote(slot.name()));
      index.put(
          slot.name(),
          new Entry(
              Layout.contiguous(new TensorType(slot.element().dtype, slot.shape())),
              memory -> slot.element().read(values, ByteOrder.LITTLE_ENDIAN, memory)));
    }
    return index;
  }

  /** Each byte that is left must belong to one array, so together they fit in the file. */
  private static void requireExactCover(List<Slot> slots, Input input) throws IOException {
    long covered = 0;
    for (Slot slot :
        slots.stream()
            .sorted(Comparator.comparingLong(Slot::begin).thenComparingLong(Slot::end))
            .toList()) {
      input.enter("array " + Names.quote(slot.name()));
      String offsets = "its offsets [" + slot.begin() + ", " + slot.end() + "]";
      long bytes = slot.shape().size() * slot.element().bytes;
      if (slot.end() - slot.begin() != bytes) {
        throw input.malformed(
            "%s do not span the %s bytes of %s %s"
                .formatted(offsets, bytes, slot.element().safetensorsCode, slot.shape()));
      }
      if (slot.begin() != covered) {
        throw input.malformed(
            offsets
                + (slot.begin() < covered ? " overlap another array's" : " leave a hole")
                + ": they should start at "
                + covered);
      }
      input.skip(bytes);
      covered = slot.end();
    }
    if (input.remaining() > 0) {
      input.enter("the values");
      throw input.malformed("the last " + input.remaining() + " bytes belong to no array");
    }
  }

  @Override
  public void close() throws IOException {
    channel.close();
  }
}
