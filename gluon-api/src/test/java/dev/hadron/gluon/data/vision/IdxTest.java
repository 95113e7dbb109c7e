package dev.hadron.gluon.data.vision;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.testing.Scoped;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Scoped
class IdxTest {
  private static final String TWO_BY_THREE = "00000802" + "00000002" + "00000003" + "0001027f80ff";

  @TempDir Path folder;

  private Path file(byte[] bytes) throws IOException {
    return Files.write(folder.resolve("data"), bytes);
  }

  private static byte[] gzip(byte[] plain) throws IOException {
    var bytes = new ByteArrayOutputStream();
    try (var out = new GZIPOutputStream(bytes)) {
      out.write(plain);
    }
    return bytes.toByteArray();
  }

  private void assertRefused(byte[] bytes, String reason) throws IOException {
    Path file = file(bytes);
    String message = assertThrows(UncheckedIOException.class, () -> Idx.read(file)).getMessage();
    assertTrue(
        message.startsWith("cannot read " + file + ": ") && message.contains(reason), message);
  }

  @Test
  void readsPlainAndCompressedFilesAlike() throws IOException {
    byte[] plain = HexFormat.of().parseHex(TWO_BY_THREE);
    for (byte[] bytes : List.of(plain, gzip(plain))) {
      NDArray array = Idx.read(file(bytes));
      assertEquals(Shape.of(2, 3), array.shape());
      assertArrayEquals(new long[] {0, 1, 2, 127, 128, 255}, array.toLongArray());
    }
  }

  @ParameterizedTest
  @CsvSource({
    "09, fe, INT8, -2",
    "0b, fefe, INT32, -258",
    "0c, fffffefe, INT32, -258",
    "0d, c0200000, FLOAT32, -2.5",
    "0e, c004000000000000, FLOAT64, -2.5"
  })
  void readsEveryElementType(String code, String element, DType dtype, double value)
      throws IOException {
    NDArray array =
        Idx.read(
            file(HexFormat.of().parseHex("0000" + code + "01" + "00000002" + element + element)));
    assertEquals(dtype, array.dtype());
    assertArrayEquals(new double[] {value, value}, array.toDoubleArray());
  }

  @Test
  void everyTruncationNamesTheFile() throws IOException {
    byte[] plain = HexFormat.of().parseHex(TWO_BY_THREE);
    for (byte[] whole : List.of(plain, gzip(plain))) {
      for (int length = 0; length < whole.length; length++) {
        assertRefused(Arrays.copyOf(whole, length), "truncated");
      }
    }
  }

  @Test
  void otherDamageIsRefusedToo() throws IOException {
    assertRefused("<html>Not found</html>".getBytes(StandardCharsets.UTF_8), "not an IDX file");
    assertRefused(HexFormat.of().parseHex(TWO_BY_THREE + "00"), "goes on after the 6 elements");
    assertRefused(
        HexFormat.of().parseHex("00000802" + "7fffffff" + "0000ffff"), "more than it can hold");
    byte[] corrupt = gzip(HexFormat.of().parseHex(TWO_BY_THREE));
    corrupt[corrupt.length - 5] ^= 1;
    assertRefused(corrupt, "Corrupt");
    assertEquals(
        "cannot read " + folder.resolve("none") + ": no such file or folder",
        assertThrows(UncheckedIOException.class, () -> Idx.read(folder.resolve("none")))
            .getMessage());
  }
}
