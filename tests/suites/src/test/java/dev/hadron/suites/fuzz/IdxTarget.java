package dev.hadron.suites.fuzz;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.hadron.NDArray;
import dev.hadron.gluon.data.vision.Idx;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;

/** An IDX file, compressed or not. */
final class IdxTarget implements Target {
  @Override
  public List<byte[]> seeds(Path folder) throws IOException {
    var seeds = new ArrayList<byte[]>();
    for (String digits :
        List.of(
            "00000803 00000001 00000002 00000002 007f80ff",
            "00000900 fe",
            "00000b01 00000002 fefe0001",
            "00000c02 00000000 00000007",
            "00000d01 00000001 c0200000",
            "00000e01 00000001 c004000000000000")) {
      seeds.add(HexFormat.of().parseHex(digits.replace(" ", "")));
      seeds.add(Seeds.gzip(seeds.getLast()));
    }
    return seeds;
  }

  @Override
  public void parse(byte[] bytes, Path folder) throws IOException {
    NDArray array = Idx.read(Seeds.write(folder.resolve("data"), bytes));
    assertEquals(array.shape().size(), array.toDoubleArray().length);
  }
}
