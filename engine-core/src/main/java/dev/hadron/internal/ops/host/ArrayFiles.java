package dev.hadron.internal.ops.host;

import static java.util.Objects.requireNonNull;

import dev.hadron.NDArray;
import dev.hadron.internal.base.AtomicFile;
import dev.hadron.internal.base.FileErrors;
import dev.hadron.internal.format.ArrayReader;
import dev.hadron.internal.format.ArrayWriter.Source;
import dev.hadron.internal.format.Formats;
import dev.hadron.internal.format.MemoryUser;
import dev.hadron.internal.ops.Handles;
import dev.hadron.internal.runtime.HostAccess;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Loads and saves named arrays. */
public final class ArrayFiles {
  private ArrayFiles() {}

  public static Map<String, NDArray> load(Path file) {
    var arrays = new LinkedHashMap<String, NDArray>();
    boolean isComplete = false;
    try (ArrayReader reader = Formats.open(file)) {
      reader.readIndex().forEach((name, entry) -> arrays.put(name, read(file, entry)));
      isComplete = true;
      return arrays;
    } catch (IOException e) {
      throw FileErrors.cannot("read", file, e);
    } finally {
      if (!isComplete) {
        arrays.values().forEach(NDArray::close);
      }
    }
  }

  public static void save(Path file, Map<String, NDArray> named) {
    List<Source> arrays =
        named.entrySet().stream()
            .map(each -> source(file, each.getKey(), each.getValue()))
            .toList();
    try (var draft = new AtomicFile(file)) {
      Formats.writerFor(file).write(draft.channel(), arrays);
      draft.commit();
    } catch (IOException e) {
      throw FileErrors.cannot("write", file, e);
    }
  }

  private static NDArray read(Path file, ArrayReader.Entry entry) {
    return Handles.wrap(HostAccess.create(entry.layout(), unchecked("read", file, entry.filler())));
  }

  private static Source source(Path file, String name, NDArray array) {
    return new Source(
        requireNonNull(name, "a name is null"),
        Handles.type(array),
        user ->
            Handles.use(
                "save",
                array,
                tensor -> HostAccess.readBytes(tensor, unchecked("write", file, user))));
  }

  private static Consumer<MemorySegment> unchecked(String verb, Path file, MemoryUser user) {
    return memory -> {
      try {
        user.use(memory);
      } catch (IOException e) {
        throw FileErrors.cannot(verb, file, e);
      }
    };
  }
}
