package dev.hadron.gluon.train;

import dev.hadron.internal.base.FileErrors;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.stream.Stream;
import java.util.zip.CRC32C;

/**
 * Scalars for TensorBoard: a new file of TFRecords, each holding one {@code Event} message. Only
 * three small messages are needed, which is not worth a dependency on Protocol Buffers.
 */
final class EventFile implements AutoCloseable {
  // A field's tag is its number times 8, plus 0 for a varint, 1 for 64 bits, 2 for bytes or 5 for
  // 32 bits.
  private static final int WALL_TIME = 1 << 3 | 1;
  private static final int STEP = 2 << 3;
  private static final int FILE_VERSION = 3 << 3 | 2;
  private static final int SUMMARY = 5 << 3 | 2;
  private static final int SUMMARY_VALUE = 1 << 3 | 2;
  private static final int VALUE_TAG = 1 << 3 | 2;
  private static final int SIMPLE_VALUE = 2 << 3 | 5;

  /** TFRecord's constant for masking a checksum. */
  private static final int MASK_DELTA = 0xa282ead8;

  private final Path file;
  private final OutputStream out;

  EventFile(Path folder) {
    file =
        folder.resolve(
            "events.out.tfevents."
                + Instant.now().getEpochSecond()
                + ".hadron."
                + System.nanoTime());
    try {
      out = Files.newOutputStream(file, StandardOpenOption.CREATE_NEW);
    } catch (IOException e) {
      throw FileErrors.cannot("write", file, e);
    }
    write(0, field(FILE_VERSION, "brain.Event:2".getBytes(StandardCharsets.UTF_8)));
  }

  void add(String tag, double value, long step) {
    write(
        step,
        field(
            SUMMARY,
            field(
                SUMMARY_VALUE,
                join(
                    field(VALUE_TAG, tag.getBytes(StandardCharsets.UTF_8)),
                    littleEndian(5).put((byte) SIMPLE_VALUE).putFloat((float) value).array()))));
  }

  /** Each record is one write, so that a run that is killed leaves its curves. */
  private void write(long step, byte[] content) {
    byte[] event =
        join(
            littleEndian(9)
                .put((byte) WALL_TIME)
                .putDouble((double) Instant.now().toEpochMilli() / 1e3)
                .array(),
            varint(STEP),
            varint(step),
            content);
    byte[] length = littleEndian(Long.BYTES).putLong(event.length).array();
    try {
      out.write(join(length, checksum(length), event, checksum(event)));
    } catch (IOException e) {
      throw FileErrors.cannot("write", file, e);
    }
  }

  private static byte[] checksum(byte[] bytes) {
    var crc = new CRC32C();
    crc.update(bytes);
    return littleEndian(Integer.BYTES)
        .putInt(Integer.rotateRight((int) crc.getValue(), 15) + MASK_DELTA)
        .array();
  }

  private static byte[] field(int tag, byte[] content) {
    return join(varint(tag), varint(content.length), content);
  }

  private static byte[] varint(long value) {
    return value < 0x80
        ? new byte[] {(byte) value}
        : join(new byte[] {(byte) (value | 0x80)}, varint(value >>> 7));
  }

  private static byte[] join(byte[]... parts) {
    var joined = new ByteArrayOutputStream();
    Stream.of(parts).forEach(joined::writeBytes);
    return joined.toByteArray();
  }

  private static ByteBuffer littleEndian(int bytes) {
    return ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }

  @Override
  public void close() {
    try {
      out.close();
    } catch (IOException e) {
      throw FileErrors.cannot("write", file, e);
    }
  }
}
