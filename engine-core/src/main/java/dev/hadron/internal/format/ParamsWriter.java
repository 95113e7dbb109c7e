package dev.hadron.internal.format;

import static java.util.Objects.requireNonNull;

import dev.hadron.internal.format.ArrayWriter.Source;
import dev.hadron.internal.ir.TensorType;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.WritableByteChannel;
import java.util.Arrays;
import java.util.List;

/** Writes what MXNet 1.9 writes: version 2, or version 3 if an array is a scalar or empty. */
final class ParamsWriter {
  private ParamsWriter() {}

  static void write(WritableByteChannel channel, List<Source> arrays) throws IOException {
    // MXNet reads either version only in the matching mode, so one file must not mix them.
    int version =
        arrays.stream().map(Source::type).anyMatch(type -> type.rank() == 0 || type.size() == 0)
            ? ParamsFormat.VERSION_3
            : ParamsFormat.VERSION_2;
    writeLong(channel, ParamsFormat.MAGIC);
    writeLong(channel, 0);
    writeLong(channel, arrays.size());
    for (Source array : arrays) {
      Bytes.write(channel, header(version, array.type()));
      array.values().lendTo(values -> Bytes.write(channel, values));
    }
    writeLong(channel, arrays.size());
    for (Source array : arrays) {
      ByteBuffer name = Names.encode(array.name(), ParamsFormat.MAX_NAME_BYTES);
      writeLong(channel, name.remaining());
      Bytes.write(channel, name);
    }
  }

  private static ByteBuffer header(int version, TensorType type) {
    ByteBuffer header =
        Bytes.littleEndian(6 * Integer.BYTES + type.rank() * Long.BYTES)
            .putInt(version)
            .putInt(ParamsFormat.DENSE)
            .putInt(type.rank());
    Arrays.stream(type.shape().toArray()).forEach(header::putLong);
    return header
        .putInt(ParamsFormat.CPU)
        .putInt(0)
        .putInt(requireNonNull(ParamsFormat.DTYPE_CODES.get(type.dtype())))
        .flip();
  }

  private static void writeLong(WritableByteChannel channel, long value) throws IOException {
    Bytes.write(channel, Bytes.littleEndian(Long.BYTES).putLong(value).flip());
  }
}
