package dev.hadron.suites.files;

import static dev.hadron.suites.files.Fixtures.SAMPLES;
import static dev.hadron.suites.files.Fixtures.assertUnreadable;
import static dev.hadron.suites.files.Fixtures.hex;
import static dev.hadron.suites.files.Fixtures.npy;
import static dev.hadron.suites.files.Fixtures.safetensors;
import static dev.hadron.suites.files.Fixtures.zip;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.hadron.Context;
import dev.hadron.Memory;
import dev.hadron.NDArray;
import dev.hadron.NDArrays;
import dev.hadron.testing.HadronTest;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** No scope is open, so an array that a failed load leaves behind fails the test. */
@HadronTest
class DamagedFilesTest {
  private static final byte[] ONE_BYTE = npy("'|u1'", "(1,)", new byte[1]);
  private static final int PACKED_SIZE_FIELD = 20;
  private static final int SIZE_FIELD = 24;

  @TempDir Path folder;

  static List<Path> samples() {
    return Stream.of(
            "numpy/big_endian_fortran_int32.npy",
            "numpy/version3.npy",
            "numpy/compressed.npz",
            "numpy/unnamed.npz",
            "safetensors/metadata.safetensors")
        .map(SAMPLES::resolve)
        .toList();
  }

  @ParameterizedTest
  @MethodSource("samples")
  void everyTruncationIsRefused(Path sample) throws IOException {
    byte[] whole = Files.readAllBytes(sample);
    for (int length = 0; length < whole.length; length++) {
      assertUnreadable(folder, Arrays.copyOf(whole, length), length > 8 ? "truncated" : "");
    }
  }

  private static List<String> loadAndClose(Path file) {
    Map<String, NDArray> arrays = NDArrays.load(file);
    List<String> values =
        arrays.values().stream().map(array -> Arrays.toString(array.toDoubleArray())).toList();
    arrays.values().forEach(NDArray::close);
    return values;
  }

  @ParameterizedTest
  @MethodSource("samples")
  void aDamagedByteGivesAFileErrorOrAsManyArrays(Path sample, RandomGenerator random)
      throws IOException {
    byte[] whole = Files.readAllBytes(sample);
    List<String> intact = loadAndClose(sample);
    Path file = folder.resolve("damaged");
    for (int position = 0; position < whole.length; position++) {
      for (int value : new int[] {0, 0xFF, random.nextInt()}) {
        byte[] damaged = whole.clone();
        damaged[position] = (byte) value;
        Fixtures.rewrite(file, damaged);
        try {
          List<String> loaded = loadAndClose(file);
          assertEquals(intact.size(), loaded.size(), "byte " + position);
          if (sample.toString().endsWith(".npz")) { // the one format with checksums
            assertEquals(intact, loaded, "byte " + position);
          }
        } catch (UncheckedIOException e) {
          assertTrue(e.getMessage().startsWith("cannot read " + file + ": in "), e.getMessage());
        }
      }
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '"',
      textBlock =
          """
          '|O';           (1,);                     pickled Python objects
          '<U2';          (1,);                     strings
          '|S8';          (1,);                     strings
          '<c8';          (1,);                     complex
          '<M8[ns]';      (1,);                     dates
          '|V8';          (1,);                     raw bytes
          '<f16';         (1,);                     '<f16'
          [('a', '<f8')]; (1,);                     structured
          '<f8';          (1099511627776,);         truncated
          '<f8';          (4294967296, 4294967296); more than 2^56
          '<f8';          (99999999999999999999,);  should have a size
          '<f8';          (-1,);                    negative
          '<f4';          (1,);                     takes 4 bytes, but 8 follow
          '<f8';          (1,), 'shape': (1,);      'shape' twice
          '<f8';          (1,), 'more': 1;          unknown key 'more'
          '<f8';          (1,)};                    nothing more
          """)
  void anNpyHeaderThatCannotBeFollowedIsRefused(String descr, String shape, String problem)
      throws IOException {
    byte[] npy = npy(descr, shape, new byte[8]);
    assertUnreadable(folder, npy, problem);
    assertUnreadable(folder, zip(ZipEntry.DEFLATED, npy, "a\nb.npy"), "'a\\u000ab'", problem);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '"',
      textBlock =
          """
          b; 'U8';      [4];             [3,7];                    overlap
          b; 'U8';      [3];             [5,8];                    hole
          b; 'U8';      [3];             [4,7];                    belong to no array
          b; 'U8';      [4];             [8,4];                    do not span
          b; 'F32';     [4];             [4,8];                    the 16 bytes of F32 (4)
          b; 'U8';      [1099511627776]; [4,1099511627780];        truncated
          b; 'U8';      [4];             [4,99999999999999999999]; 'data_offsets' is not
          b; 'U8';      [4];             [4];                      1 data_offsets
          b; 'U8';      [-4];            [4,8];                    'shape' is not
          b; 'U8';      [4.0];           [4,8];                    'shape' is not
          b; 'U8';      4;               [4,8];                    'shape' is not
          b; 'U8';      [4],'shape':[4]; [4,8];                    'shape' twice
          b; 'U8';      [4;              [4,8];                    'shape' is not
          b; 'F8_E4M3'; [4];             [4,8];                    'F8_E4M3' cannot be loaded
          b; 'C64';     [4];             [4,8];                    'C64' cannot be loaded
          b; U8;        [4];             [4,8];                    not valid JSON
          a; 'U8';      [4];             [4,8];                    two arrays are named 'a'
          """)
  void aSafetensorsHeaderThatCannotBeFollowedIsRefused(
      String name, String dtype, String shape, String offsets, String problem) throws IOException {
    String header =
        "{'a':{'dtype':'U8','shape':[4],'data_offsets':[0,4]},"
            + "'%s':{'dtype':%s,'shape':%s,'data_offsets':%s}}"
                .formatted(name, dtype, shape, offsets);
    assertUnreadable(folder, safetensors(header, new byte[8]), problem);
  }

  @Test
  void incompleteAndOversizedHeadersAreRefused() throws IOException {
    assertUnreadable(folder, npy("{'descr': '<f4', 'shape': ()}", new byte[4]), "lacks");
    assertUnreadable(folder, hex("934e554d5059 0400 00000000"), "version 4.0");
    assertUnreadable(folder, hex("934e554d5059 0200 ffffffff"), "declares 4294967295 bytes");
    assertUnreadable(folder, safetensors("{'a':{'dtype':'U8'}}", new byte[0]), "'a'", "lacks");
    assertUnreadable(folder, safetensors("{'a':1}", new byte[0]), "not a JSON object");
    assertUnreadable(folder, safetensors("{}{}", new byte[0]), "follows");
    assertUnreadable(folder, hex("ffffffffffffffff 7b7d"), "declares 18446744073709551615 bytes");
  }

  @Test
  void foreignFilesAreRefused() throws IOException {
    assertUnreadable(folder, "x,y\n1.5,2.5\n".getBytes(UTF_8), ".npy, .npz or safetensors");
    assertUnreadable(folder, hex("80 04 4e 2e"), "pickle");
    assertUnreadable(folder, zip(ZipEntry.STORED, hex("80 02"), "model/data.pkl"), "pickle");
    assertUnreadable(
        folder, zip(ZipEntry.STORED, new byte[20], "notes.txt"), "'notes.txt'", "as a .npy file");
  }

  private static byte[] replace(byte[] bytes, String from, String to) {
    return new String(bytes, ISO_8859_1).replace(from, to).getBytes(ISO_8859_1);
  }

  @Test
  void twoEntriesOfOneNameAreRefused() throws IOException {
    assertUnreadable(folder, zip(ZipEntry.STORED, ONE_BYTE, "a.npy", "a"), "are named 'a'");
    assertUnreadable(
        folder,
        replace(zip(ZipEntry.STORED, ONE_BYTE, "a.npy", "b.npy"), "b.npy", "a.npy"),
        "are named 'a'");
  }

  /** Overwrites fields of the last record in a zip directory. */
  private static byte[] claiming(byte[] zip, int size, int... fields) {
    int record = new String(zip, ISO_8859_1).lastIndexOf("PK\1\2");
    for (int field : fields) {
      ByteBuffer.wrap(zip).order(ByteOrder.LITTLE_ENDIAN).putInt(record + field, size);
    }
    return zip;
  }

  @Test
  void anEntryThatClaimsMoreThanItHoldsIsGivenNoMemory() throws IOException {
    byte[] npy = npy("'<f8'", "(250000000,)", new byte[0]);
    int size = npy.length + 2_000_000_000;
    long before = Memory.stats(Context.cpu()).peakBytes();
    assertUnreadable(
        folder, claiming(zip(ZipEntry.DEFLATED, npy, "a.npy"), size, SIZE_FIELD), "ends here");
    assertUnreadable(
        folder, claiming(zip(ZipEntry.STORED, npy, "a.npy"), size, SIZE_FIELD), "but holds");
    assertUnreadable(
        folder,
        claiming(zip(ZipEntry.STORED, npy, "a.npy"), size, SIZE_FIELD, PACKED_SIZE_FIELD),
        "no room");
    assertEquals(before, Memory.stats(Context.cpu()).peakBytes());
  }

  @Test
  void entriesThatFitOnlyByOverlappingAreRefused() throws IOException {
    byte[] zip = zip(ZipEntry.DEFLATED, ONE_BYTE, "a.npy", "b.npy");
    assertUnreadable(folder, claiming(zip, zip.length - 1, PACKED_SIZE_FIELD), "'b'", "no room");
  }
}
