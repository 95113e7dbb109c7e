package dev.hadron.gluon.internal.checkpoint;

import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.NDArrays;
import dev.hadron.Shape;
import dev.hadron.gluon.kvstore.KVStore;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Reads a file that rank 0 has, on every rank, so that they need no common file system. */
public final class SharedFile {
  private SharedFile() {}

  /** Gives nothing if rank 0 does not have it. */
  public static Optional<Map<String, NDArray>> load(KVStore store, Path file) {
    var first = new LinkedHashMap<String, NDArray>();
    var exists = new AtomicBoolean();
    store.onFirstRank(
        () -> {
          exists.set(!Files.notExists(file));
          if (exists.get()) {
            first.putAll(NDArrays.load(file));
          }
        });
    if (store.size() == 1) {
      return exists.get() ? Optional.of(first) : Optional.empty();
    }
    // An empty index means no file, so that of a file starts with a separator.
    String index =
        (exists.get() ? "\0" : "")
            + first.entrySet().stream()
                .map(each -> describe(each.getKey(), each.getValue()))
                .collect(Collectors.joining("\0"));
    String shared =
        new String(
            store
                .gather("a file's index", NDArray.of(index.getBytes(StandardCharsets.UTF_8)))
                .getFirst()
                .toArray(byte[].class),
            StandardCharsets.UTF_8);
    if (shared.isEmpty()) {
      return Optional.empty();
    }
    var arrays = new LinkedHashMap<String, NDArray>();
    Stream.of(shared.split("\0", -1))
        .filter(entry -> !entry.isEmpty())
        .map(entry -> entry.split(" ", 3))
        .forEach(
            fields -> {
              NDArray array =
                  Optional.ofNullable(first.get(fields[2]))
                      .orElseGet(() -> blank(fields[0], fields[1]));
              store.broadcast(fields[2], array, List.of(array));
              arrays.put(fields[2], array);
            });
    return Optional.of(arrays);
  }

  private static String describe(String name, NDArray array) {
    return array.dtype().name()
        + " "
        + LongStream.of(array.shape().toArray())
            .mapToObj(Long::toString)
            .collect(Collectors.joining(","))
        + " "
        + name;
  }

  private static NDArray blank(String dtype, String sizes) {
    return NDArray.zeros(
        Shape.of(
            Stream.of(sizes.split(",", -1))
                .filter(size -> !size.isEmpty())
                .mapToLong(Long::parseLong)
                .toArray()),
        DType.valueOf(dtype));
  }
}
