package dev.hadron.suites.files;

import static dev.hadron.suites.support.Checks.assertRefused;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.hadron.NDArray;
import dev.hadron.NDArrays;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** Files that are put together by hand, without the code under test. */
final class Fixtures {
  /** Written by NumPy and the safetensors library, each with its contents in a JSON file. */
  static final Path SAMPLES = Path.of("src/test/resources/files");

  private Fixtures() {}

  static byte[] hex(String digits) {
    return HexFormat.of().parseHex(digits.replace(" ", ""));
  }

  static byte[] npy(String descr, String shape, byte[] values) {
    return npy(
        "{'descr': %s, 'fortran_order': False, 'shape': %s, }\n".formatted(descr, shape), values);
  }

  static byte[] npy(String header, byte[] values) {
    return ByteBuffer.allocate(10 + header.length() + values.length)
        .order(ByteOrder.LITTLE_ENDIAN)
        .put("\u0093NUMPY\1\0".getBytes(ISO_8859_1))
        .putShort((short) header.length())
        .put(header.getBytes(ISO_8859_1))
        .put(values)
        .array();
  }

  /** The header has single quotes in place of double ones. */
  static byte[] safetensors(String header, byte[] values) {
    byte[] json = header.replace('\'', '"').getBytes(UTF_8);
    return ByteBuffer.allocate(8 + json.length + values.length)
        .order(ByteOrder.LITTLE_ENDIAN)
        .putLong(json.length)
        .put(json)
        .put(values)
        .array();
  }

  /** An archive with the same contents under each name. */
  static byte[] zip(int method, byte[] contents, String... names) throws IOException {
    var bytes = new ByteArrayOutputStream();
    var checksum = new CRC32();
    checksum.update(contents);
    try (var zip = new ZipOutputStream(bytes)) {
      for (String name : names) {
        var entry = new ZipEntry(name);
        entry.setMethod(method);
        entry.setSize(contents.length);
        entry.setCrc(checksum.getValue());
        zip.putNextEntry(entry);
        zip.write(contents);
      }
    }
    return bytes.toByteArray();
  }

  /** Deletes first, since some file systems wait for the disk when a file is overwritten. */
  static Path rewrite(Path file, byte[] contents) throws IOException {
    Files.deleteIfExists(file);
    return Files.write(file, contents);
  }

  static void assertSame(NDArray expected, NDArray actual) {
    assertEquals(
        List.of(expected.dtype(), expected.shape()), List.of(actual.dtype(), actual.shape()));
    assertArrayEquals(expected.toDoubleArray(), actual.toDoubleArray());
    assertArrayEquals(expected.toLongArray(), actual.toLongArray());
  }

  static void assertUnreadable(Path folder, byte[] contents, String... problem) throws IOException {
    Path file = rewrite(folder.resolve("unreadable"), contents);
    assertRefused(
        UncheckedIOException.class,
        () -> NDArrays.load(file),
        Stream.concat(Stream.of("cannot read " + file + ": in "), Stream.of(problem))
            .toArray(String[]::new));
  }
}
