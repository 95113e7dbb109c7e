package dev.hadron.suites.fuzz;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.hadron.gluon.data.Batch;
import dev.hadron.gluon.data.Dataset;
import dev.hadron.gluon.data.table.LibSvm;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** A LibSVM file, and a batch of it. */
final class LibSvmTarget implements Target {
  @Override
  public List<byte[]> seeds(Path folder) {
    return Stream.of(
            "1 1:0.5 3:-2\n0 2:1e-3\n",
            "\uFEFF# notes\r\n+1 qid:7 9:.5 4:2. # more\r\n\r\n-1.5\r\n",
            "3\t2147483647:1\n")
        .map(text -> text.getBytes(StandardCharsets.UTF_8))
        .toList();
  }

  @Override
  public void parse(byte[] bytes, Path folder) throws IOException {
    Dataset rows = LibSvm.of(Seeds.write(folder.resolve("rows.txt"), bytes)).read();
    Batch batch = rows.get(0, rows.size() - 1);
    assertEquals(2, batch.data().shape().get(0));
    assertTrue(Arrays.stream(batch.label().toDoubleArray()).allMatch(Double::isFinite));
  }
}
