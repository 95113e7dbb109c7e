package dev.hadron.internal.format;

import static java.util.Objects.requireNonNull;

import dev.hadron.internal.ir.TensorType;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Collection;

/** Writes what MXNet 1.9 writes: version 2, or version 3 if an array is a scalar or empty. */
public final class ParamsWriter {
  private final FileChannel channel;
  private final int version;

  /** Starts a file that will hold arrays of these types. */
  public ParamsWriter(FileChannel channel, Collection<TensorType> types) throws IOException {
    this.channel = channel;
    // MXNet reads either version only in the matching mode, so one file must not mix them.
    this.version =
        types.stream().anyMatch(type -> type.rank() == 0 || type.size() == 0)
            ? ParamsFormat.VERSION_3
            : ParamsFormat.VERSION_2;
    write(
        buffer(3 * Long.BYTES).putLong(ParamsFormat.MAGIC).putLong(0).putLong(types.size()).flip());
  }

  public void writeArray(TensorType type, MemorySegment values) throws IOException {
    ByteBuffer header =
        buffer(6 * Integer.BYTES + type.rank() * Long.BYTES)
            .putInt(version)
            .putInt(ParamsFormat.DENSE)
            .putInt(type.rank());
    Arrays.stream(type.shape().toArray()).forEach(header::putLong);
    write(
        header
            .putInt(ParamsFormat.CPU)
            .putInt(0)
            .putInt(requireNonNull(ParamsFormat.DTYPE_CODES.get(type.dtype())))
            .flip());
    for (long done = 0; done < values.byteSize(); done += ParamsFormat.PIECE_BYTES) {
      write(
          values
              .asSlice(done, Math.min(ParamsFormat.PIECE_BYTES, values.byteSize() - done))
              .asByteBuffer());
    }
  }

  /** Ends the file. */
  public void writeNames(Collection<String> names) throws IOException {
    write(buffer(Long.BYTES).putLong(names.size()).flip());
    for (String name : names) {
      ByteBuffer text = StandardCharsets.UTF_8.newEncoder().encode(CharBuffer.wrap(name));
      if (text.remaining() > ParamsReader.MAX_NAME_BYTES) {
        throw new IOException(
            "a name has "
                + text.remaining()
                + " bytes, and at most "
                + ParamsReader.MAX_NAME_BYTES
                + " can be loaded again");
      }
      write(buffer(Long.BYTES).putLong(text.remaining()).flip());
      write(text);
    }
  }

  private static ByteBuffer buffer(int bytes) {
    return ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }

  private void write(ByteBuffer bytes) throws IOException {
    while (bytes.hasRemaining()) {
      channel.write(bytes);
    }
  }
}
