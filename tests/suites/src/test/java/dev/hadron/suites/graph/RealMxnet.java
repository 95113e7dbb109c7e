package dev.hadron.suites.graph;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.hadron.NDArray;
import dev.hadron.NDArrays;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Runs saved models in MXNet itself, when {@code ci/mxnet-check} has said how. */
final class RealMxnet {
  private static final String COMMAND = System.getProperty("hadron.test.mxnet");

  private RealMxnet() {}

  /** The folder holds a model that was saved under the prefix "model". */
  static void assertGives(List<NDArray> expected, Path folder, Map<String, NDArray> inputs) {
    if (COMMAND == null) {
      return;
    }
    Path in = folder.resolve("in.params");
    Path out = folder.resolve("out.params");
    var arrays = new HashMap<String, NDArray>();
    inputs.forEach(
        (name, input) -> arrays.put(name, input.shape().rank() == 0 ? input.reshape(1) : input));
    NDArrays.save(in, arrays);
    assertDoesNotThrow(
        () -> {
          Process process =
              new ProcessBuilder(
                      Stream.concat(
                              Stream.of(COMMAND.split(" ")),
                              Stream.of(
                                      "run",
                                      Models.symbol(folder),
                                      Models.params(folder),
                                      "--inputs",
                                      in,
                                      "--out",
                                      out)
                                  .map(Object::toString))
                          .toList())
                  .redirectErrorStream(true)
                  .start();
          String printed =
              new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
          assertEquals(0, process.waitFor(), printed);
        });
    Models.assertAllNear(expected, List.copyOf(NDArrays.load(out).values()));
  }
}
