package dev.hadron.suites.files;

import static dev.hadron.suites.files.Fixtures.assertSame;
import static dev.hadron.suites.files.Fixtures.hex;
import static dev.hadron.suites.files.Fixtures.npy;
import static dev.hadron.suites.files.Fixtures.safetensors;
import static dev.hadron.suites.files.Fixtures.zip;
import static dev.hadron.suites.support.Checks.assertShape;
import static dev.hadron.suites.support.Checks.assertValues;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.NDArrays;
import dev.hadron.testing.Scoped;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.zip.ZipEntry;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Valid files that the usual writers do not produce. */
@Scoped
class UnusualFilesTest {
  @TempDir Path folder;

  private Map<String, NDArray> load(byte[] contents) throws IOException {
    return NDArrays.load(Files.write(folder.resolve("file"), contents));
  }

  @ParameterizedTest
  @CsvSource({
    ">i2, I16, 8000 0102, INT32, -32768, 258",
    ">u2, U16, ffff 0102, INT32, 65535, 258",
    ">u4, U32, ffffffff 00000102, INT64, 4294967295, 258",
    ">u8, U64, 7fffffffffffffff 0000000000000102, INT64, 9223372036854775807, 258",
    ">f2, F16, 3c00 c000, FLOAT16, 1, -2",
    ">b1, BOOL, 00 ff, BOOL, 0, 1"
  })
  void elementsAreConvertedExactly(
      String descr, String code, String bigEndian, DType dtype, long first, long second)
      throws IOException {
    byte[] bytes = hex(bigEndian);
    assertSame(
        NDArray.of(new long[] {first, second}).asType(dtype),
        load(npy("'" + descr + "'", "(2,)", bytes)).get("0"));
    byte[] backwards = new byte[bytes.length];
    for (int i = 0; i < bytes.length; i++) {
      backwards[i] = bytes[bytes.length - 1 - i];
    }
    String header =
        "{'a':{'dtype':'%s','shape':[2],'data_offsets':[0,%s]}}".formatted(code, bytes.length);
    assertSame(
        NDArray.of(new long[] {second, first}).asType(dtype),
        load(safetensors(header, backwards)).get("a"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'descr': '|i1', 'fortran_order': False, 'shape': (1L, 2L), }\n",
        "{\"shape\":(1,2,),\"fortran_order\":True,\"descr\":\"i1\"}",
        " { 'descr' : '=i1' ,\n'fortran_order' : False , 'shape' : ( 1 , 2 ) }  \n"
      })
  void anNpyHeaderIsAnyPythonSpelling(String header) throws IOException {
    NDArray array = load(npy(header, hex("07 f8"))).get("0");
    assertShape(array, 1, 2);
    assertValues(array, 7, -8);
  }

  /** 274 is the magic number of .params, and 640 starts as a pickle does. */
  @ParameterizedTest
  @CsvSource({"0, 274", "1, 274", "0, 640", "3, 301"})
  void aSafetensorsHeaderHasAnyOrderAndPadding(int indent, int length) throws IOException {
    String header =
        " ".repeat(indent)
            + "{'b':{'data_offsets':[1,3],'x':{'y':[1]},'shape':[1],'dtype':'I16'},"
            + "'__metadata__':{'a':'b'},"
            + "'none':{'dtype':'F32','shape':[0],'data_offsets':[1,1]},"
            + "'\\u0061':{'shape':[],'dtype':'U8','data_offsets':[0,1]}}";
    Map<String, NDArray> arrays =
        load(safetensors(header + " ".repeat(length - header.length()), hex("09 0201")));
    assertEquals(List.of("b", "none", "a"), List.copyOf(arrays.keySet()));
    assertValues(arrays.get("b"), 258);
    assertValues(arrays.get("a"), 9);
  }

  @Test
  void anArchiveMayShrinkAThousandfoldAndOmitTheExtension() throws IOException {
    byte[] ones = new byte[1 << 20];
    Arrays.fill(ones, (byte) 1);
    Map<String, NDArray> arrays =
        load(zip(ZipEntry.DEFLATED, npy("'|u1'", "(1024, 1024)", ones), "bare", "../a.npy"));
    assertEquals(List.of("bare", "../a"), List.copyOf(arrays.keySet()));
    assertValues(arrays.get("../a").asType(DType.INT32).sum(), 1 << 20);
  }

  @Test
  void aFolderInAnArchiveIsNoArray() throws IOException {
    assertEquals(Map.of(), load(zip(ZipEntry.STORED, new byte[0], "folder/")));
  }
}
