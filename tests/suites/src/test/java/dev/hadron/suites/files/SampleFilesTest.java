package dev.hadron.suites.files;

import static dev.hadron.suites.files.Fixtures.SAMPLES;
import static dev.hadron.suites.files.Fixtures.assertSame;
import static dev.hadron.suites.files.Fixtures.zip;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.hadron.NDArray;
import dev.hadron.NDArrays;
import dev.hadron.suites.support.Recorded;
import dev.hadron.testing.Scoped;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Files that NumPy and the safetensors library wrote. */
@Scoped
class SampleFilesTest {

  private static final Map<String, String> WIDENED =
      Map.of("int16", "int32", "uint16", "int32", "uint32", "int64", "uint64", "int64");

  @TempDir Path folder;

  static List<Path> samples() throws IOException {
    try (Stream<Path> files = Files.walk(SAMPLES)) {
      return files
          .filter(file -> file.toString().matches(".*\\.(npy|npz|safetensors)"))
          .sorted()
          .toList();
    }
  }

  private static Map<String, NDArray> listed(Path file) {
    JsonNode json = Recorded.read(file.resolveSibling(file.getFileName() + ".json"));
    var arrays = new LinkedHashMap<String, NDArray>();
    for (JsonNode array : json.has("arrays") ? json.get("arrays") : List.of(json)) {
      String dtype = array.get("dtype").asText();

      arrays.put(
          array.path("name").asText("0"),
          Recorded.array(((ObjectNode) array).put("dtype", WIDENED.getOrDefault(dtype, dtype))));
    }
    return arrays;
  }

  @ParameterizedTest
  @MethodSource("samples")
  void loadsWhatIsListedWhateverTheFileIsCalled(Path sample) throws IOException {
    Map<String, NDArray> loaded = NDArrays.load(Files.copy(sample, folder.resolve("a.params")));
    Map<String, NDArray> listed = listed(sample);
    assertEquals(listed.keySet(), loaded.keySet());
    listed.forEach((name, array) -> assertSame(array, loaded.get(name)));
  }

  @ParameterizedTest
  @CsvSource({
    "numpy/compressed.npz, features.0.weight scalar fortran big_endian",
    "safetensors/dtypes.safetensors, int64 float64 float32 int32 bfloat16 float16 int16 int8 uint8"
        + " bool"
  })
  void keepsTheOrderOfTheFile(String sample, String names) {
    assertEquals(names, String.join(" ", NDArrays.load(SAMPLES.resolve(sample)).keySet()));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "numpy/bool.npy",
        "numpy/c_order.npy",
        "numpy/zero_d.npy",
        "numpy/zero_size.npy",
        "safetensors/empty.safetensors",
        "safetensors/shapes.safetensors"
      })
  void savesTheSameBytes(String name) throws IOException {
    Path sample = SAMPLES.resolve(name);
    Path copy = folder.resolve(sample.getFileName());
    NDArrays.save(copy, NDArrays.load(sample));
    assertArrayEquals(Files.readAllBytes(sample), Files.readAllBytes(copy));
  }

  @Test
  void aFortranArrayIsOrdinaryOnceLoaded() throws IOException {
    Map<String, NDArray> arrays = NDArrays.load(SAMPLES.resolve("numpy/fortran_order.npy"));
    Path rowMajor = SAMPLES.resolve("numpy/c_order.npy");
    NDArray expected = NDArrays.load(rowMajor).get("0");
    assertSame(expected.reshape(6, 4).add(1), arrays.get("0").reshape(6, 4).add(1));
    NDArrays.save(folder.resolve("a.npy"), arrays);
    assertArrayEquals(Files.readAllBytes(rowMajor), Files.readAllBytes(folder.resolve("a.npy")));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"numpy/bool.npy", "numpy/compressed.npz", "safetensors/shapes.safetensors"})
  void loadsFromInsideAJar(String name) throws IOException {
    Path sample = SAMPLES.resolve(name);
    Path jar =
        Files.write(
            folder.resolve("a.jar"), zip(ZipEntry.DEFLATED, Files.readAllBytes(sample), "inner"));
    try (FileSystem inside = FileSystems.newFileSystem(jar)) {
      Map<String, NDArray> loaded = NDArrays.load(inside.getPath("inner"));
      listed(sample).forEach((key, array) -> assertSame(array, loaded.get(key)));
    }
  }
}
