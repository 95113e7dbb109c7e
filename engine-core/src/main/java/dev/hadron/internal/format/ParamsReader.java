package dev.hadron.internal.format;

import dev.hadron.DType;
import dev.hadron.Shape;
import dev.hadron.internal.ir.TensorType;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Reads a file's whole index first, checking each size against the file, and only then any values.
 */
public final class ParamsReader implements AutoCloseable {
  private static final int MAX_RANK = 32;
  static final int MAX_NAME_BYTES = 1 << 16;

  /** One array, and where its values start in the file. */
  public record Entry(TensorType type, long position) {}

  private final FileChannel channel;
  private final long length;
  private long position;
  private String place = "the header";

  public ParamsReader(Path file) throws IOException {
    this.channel = FileChannel.open(file);
    this.length = channel.size();
  }

  /** Returns the entries in file order. In a file without names, each is named by its position. */
  public Map<String, Entry> readIndex() throws IOException {
    if (length < Long.BYTES || readLong() != ParamsFormat.MAGIC) {
      throw malformed("it does not start as a .params file does");
    }
    readLong();
    long count = readLong();
    if (count < 0) {
      throw malformed("it declares " + count + " arrays");
    }
    var entries = new ArrayList<Entry>();
    for (long i = 0; i < count; i++) {
      place = "array " + i;
      entries.add(readEntry());
    }
    place = "the names";
    long names = readLong();
    if (names != 0 && names != count) {
      throw malformed("it has " + count + " arrays but " + names + " names");
    }
    var index = new LinkedHashMap<String, Entry>();
    for (Entry entry : entries) {
      String name = names == 0 ? Integer.toString(index.size()) : readName();
      if (index.put(name, entry) != null) {
        throw malformed("two arrays are named '" + name + "'");
      }
    }
    return index;
  }

  /** Reads an entry's values into memory of just their size. */
  public void readValues(Entry entry, MemorySegment values) throws IOException {
    position = entry.position;
    place = "the values";
    for (long done = 0; done < values.byteSize(); done += ParamsFormat.PIECE_BYTES) {
      fill(
          values
              .asSlice(done, Math.min(ParamsFormat.PIECE_BYTES, values.byteSize() - done))
              .asByteBuffer());
    }
  }

  private Entry readEntry() throws IOException {
    int tag = readInt();
    boolean hasStorageType = tag == ParamsFormat.VERSION_2 || tag == ParamsFormat.VERSION_3;
    if (hasStorageType && readInt() != ParamsFormat.DENSE) {
      throw malformed("it is sparse, and only dense arrays can be loaded");
    }
    boolean isTagged = hasStorageType || tag == ParamsFormat.VERSION_1;
    int rank = isTagged ? readInt() : tag;
    if (rank == (tag == ParamsFormat.VERSION_3 ? -1 : 0)) {
      throw malformed("it was saved before it had been given a value");
    }
    if (rank < 0 || rank > MAX_RANK) {
      throw malformed("it declares " + rank + " axes");
    }
    long[] sizes = new long[rank];
    for (int axis = 0; axis < rank; axis++) {
      sizes[axis] = isTagged ? readLong() : Integer.toUnsignedLong(readInt());
    }
    readLong(); // the device that it was saved from
    var entry = new Entry(new TensorType(readDtype(), shape(sizes)), position);
    require(entry.type.bytes());
    position += entry.type.bytes();
    return entry;
  }

  private Shape shape(long[] sizes) throws IOException {
    try {
      return Shape.of(sizes);
    } catch (IllegalArgumentException e) {
      throw new IOException(describe(String.valueOf(e.getMessage())), e);
    }
  }

  private DType readDtype() throws IOException {
    int code = readInt();
    return ParamsFormat.DTYPE_CODES.entrySet().stream()
        .filter(known -> known.getValue() == code)
        .map(Map.Entry::getKey)
        .findFirst()
        .orElseThrow(() -> malformed("its dtype has the unknown code " + code));
  }

  private String readName() throws IOException {
    long bytes = readLong();
    if (bytes < 0 || bytes > MAX_NAME_BYTES) {
      throw malformed("a name declares " + bytes + " bytes");
    }
    try {
      return StandardCharsets.UTF_8.newDecoder().decode(read((int) bytes)).toString();
    } catch (CharacterCodingException e) {
      throw new IOException(describe("a name is not UTF-8"), e);
    }
  }

  private int readInt() throws IOException {
    return read(Integer.BYTES).getInt();
  }

  private long readLong() throws IOException {
    return read(Long.BYTES).getLong();
  }

  private ByteBuffer read(int bytes) throws IOException {
    require(bytes);
    ByteBuffer buffer = ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN);
    fill(buffer);
    return buffer.flip();
  }

  private void fill(ByteBuffer buffer) throws IOException {
    while (buffer.hasRemaining()) {
      int count = channel.read(buffer, position);
      if (count < 0) {
        throw malformed("the file became shorter while it was being read");
      }
      position += count;
    }
  }

  private void require(long bytes) throws IOException {
    if (bytes > length - position) {
      throw malformed(
          "the file is truncated: it needs "
              + bytes
              + " more bytes, and has "
              + (length - position));
    }
  }

  private IOException malformed(String problem) {
    return new IOException(describe(problem));
  }

  private String describe(String problem) {
    return "in " + place + ", at byte " + position + ": " + problem;
  }

  @Override
  public void close() throws IOException {
    channel.close();
  }
}
