package dev.hadron.gluon.data.table;

import static dev.hadron.gluon.data.Failures.assertFails;
import static dev.hadron.testing.ArrayAssertions.assertClose;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.StorageType;
import dev.hadron.gluon.data.Batch;
import dev.hadron.gluon.data.Dataset;
import dev.hadron.ops.Sparse;
import dev.hadron.testing.Scoped;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Scoped
class LibSvmTest {
  @TempDir Path folder;

  private Path file(String text) throws IOException {
    return Files.writeString(folder.resolve("a.svm"), text);
  }

  @Test
  void missingFeaturesAreZero() throws IOException {
    Path file = file("\uFEFF# made by hand\r\n+1 qid:4 3:0.5\t1:-2 # first\r\n\r\n-1\r\n");
    Batch batch = LibSvm.of(file).read().get(0, 1);
    assertClose(NDArray.of(new float[] {-2, 0, 0.5f, 0, 0, 0}, 2, 3), batch.data());
    assertArrayEquals(new float[] {1, -1}, batch.label().toFloatArray());
    assertArrayEquals(
        new float[] {0, -2, 0, 0.5f, 0},
        LibSvm.of(file).zeroBased().features(5).read().get(0).data().toFloatArray());
  }

  @ParameterizedTest
  @CsvSource({
    "1 0:1, 2, zeroBased",
    "1 1:1 1:2, 3, twice",
    "1 4:1, 2, beyond 3 features",
    "1 1:, 2, not a float32",
    "1 1:nan, 2, not a float32",
    "1 7, 2, not index:value",
    "1 -1:1, 2, not a whole number",
    "1:1 2:1, 1, not a float32"
  })
  void aFaultGivesItsPlace(String line, int column, String message) throws IOException {
    Path file = file("0 1:1\n" + line);
    assertFails(
        UncheckedIOException.class,
        () -> LibSvm.of(file).features(3).read(),
        file,
        "line 2, column " + column,
        message);
  }

  @Test
  void samplesStaySparseAndAreBatchedAsCsrAgain() throws IOException {
    Dataset rows = LibSvm.of(file("1 2:0.5 2000000000:3\n0\n1 7:-1\n")).read();
    assertEquals(StorageType.ROW_SPARSE, rows.sample(0).get(0).storageType());

    NDArray batch = Dataset.of(rows.size(), rows::sample).get(2, 1, 0).data();
    assertEquals(Shape.of(3, 2_000_000_000), batch.shape());
    assertArrayEquals(new long[] {0, 1, 1, 3}, Sparse.offsets(batch).toLongArray());
    assertArrayEquals(new long[] {6, 1, 1_999_999_999}, Sparse.indices(batch).toLongArray());
    assertArrayEquals(new float[] {-1, 0.5f, 3}, Sparse.values(batch).toFloatArray());
  }
}
