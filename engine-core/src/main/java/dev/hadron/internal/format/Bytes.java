package dev.hadron.internal.format;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.WritableByteChannel;
import java.util.ArrayList;
import java.util.List;

/** Buffers, and writing them whole. */
final class Bytes {
  private static final int PIECE_BYTES = 1 << 26;

  private Bytes() {}

  static ByteBuffer littleEndian(int bytes) {
    return ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }

  /** A buffer is indexed by an int, so larger arrays move in pieces. These are views. */
  static List<ByteBuffer> pieces(MemorySegment memory) {
    var pieces = new ArrayList<ByteBuffer>();
    for (long done = 0; done < memory.byteSize(); done += PIECE_BYTES) {
      pieces.add(
          memory.asSlice(done, Math.min(PIECE_BYTES, memory.byteSize() - done)).asByteBuffer());
    }
    return pieces;
  }

  static void write(WritableByteChannel channel, ByteBuffer bytes) throws IOException {
    while (bytes.hasRemaining()) {
      channel.write(bytes);
    }
  }

  static void write(WritableByteChannel channel, MemorySegment memory) throws IOException {
    for (ByteBuffer piece : pieces(memory)) {
      write(channel, piece);
    }
  }
}
