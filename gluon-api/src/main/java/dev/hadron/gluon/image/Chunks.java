package dev.hadron.gluon.image;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.EOFException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Finds the few parts of PNG and WebP files that ImageIO's readers keep to themselves. */
final class Chunks {
  private static final int PNG_SIGNATURE_BYTES = 8;
  private static final int PNG_CHECKSUM_BYTES = 4;
  private static final int RIFF_HEADER_BYTES = 12;
  private static final int CHUNK_HEADER_BYTES = 8;
  private static final int ANIMATION_HEADER_BYTES = 16;

  // RFC 6386, section 9.1: after the frame tag and the start code come two sizes of 14 bits.
  private static final int VP8_SIZE_OFFSET = 6;
  private static final int VP8_SIZE_MASK = 0x3FFF;

  private Chunks() {}

  /** Returns the contents of a PNG's first chunk of a type. */
  static Optional<ByteBuffer> ofPng(byte[] file, String type) {
    var data = ByteBuffer.wrap(file);
    for (long at = PNG_SIGNATURE_BYTES; at + CHUNK_HEADER_BYTES <= file.length; ) {
      int header = (int) at;
      long length = Integer.toUnsignedLong(data.getInt(header));
      at += CHUNK_HEADER_BYTES + length + PNG_CHECKSUM_BYTES;
      if (at <= file.length && hasType(data, header + Integer.BYTES, type)) {
        return Optional.of(data.slice(header + CHUNK_HEADER_BYTES, (int) length));
      }
    }
    return Optional.empty();
  }

  /** Returns the contents of a WebP's first chunk of a type. */
  static Optional<ByteBuffer> ofWebp(byte[] file, String type) throws EOFException {
    return riffChunks(riffBody(file), type).stream().findFirst();
  }

  /** Returns the sizes of the lossy frames in a WebP's first image, which its header may belie. */
  static List<Size> webpFrameSizes(byte[] file) throws EOFException {
    ByteBuffer image =
        ofWebp(file, "ANMF")
            .map(frame -> frame.position(ANIMATION_HEADER_BYTES).slice())
            .orElse(riffBody(file));
    return riffChunks(image, "VP8 ").stream()
        .map(
            frame ->
                new Size(
                    frame.getShort(VP8_SIZE_OFFSET) & VP8_SIZE_MASK,
                    frame.getShort(VP8_SIZE_OFFSET + Short.BYTES) & VP8_SIZE_MASK))
        .toList();
  }

  /** The reader would take the missing part of a truncated file for zeros. */
  private static ByteBuffer riffBody(byte[] file) throws EOFException {
    var data = ByteBuffer.wrap(file).order(ByteOrder.LITTLE_ENDIAN);
    long end = CHUNK_HEADER_BYTES + Integer.toUnsignedLong(data.getInt(Integer.BYTES));
    if (end > file.length || end < RIFF_HEADER_BYTES) {
      throw new EOFException();
    }
    return data.slice(RIFF_HEADER_BYTES, (int) end - RIFF_HEADER_BYTES);
  }

  private static List<ByteBuffer> riffChunks(ByteBuffer body, String type) throws EOFException {
    body.order(ByteOrder.LITTLE_ENDIAN);
    var found = new ArrayList<ByteBuffer>();
    for (long at = 0; at + CHUNK_HEADER_BYTES <= body.limit(); ) {
      int start = (int) at + CHUNK_HEADER_BYTES;
      long length = Integer.toUnsignedLong(body.getInt(start - Integer.BYTES));
      if (start + length > body.limit()) {
        throw new EOFException();
      }
      if (hasType(body, (int) at, type)) {
        found.add(body.slice(start, (int) length).order(ByteOrder.LITTLE_ENDIAN));
      }
      at = start + length + length % 2;
    }
    return found;
  }

  private static boolean hasType(ByteBuffer data, int at, String type) {
    return data.slice(at, type.length()).equals(ByteBuffer.wrap(type.getBytes(ISO_8859_1)));
  }
}
