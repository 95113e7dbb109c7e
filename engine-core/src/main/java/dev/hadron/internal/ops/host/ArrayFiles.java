package dev.hadron.internal.ops.host;

import dev.hadron.NDArray;
import dev.hadron.internal.base.AtomicFile;
import dev.hadron.internal.base.FileErrors;
import dev.hadron.internal.format.ParamsReader;
import dev.hadron.internal.format.ParamsWriter;
import dev.hadron.internal.ir.Layout;
import dev.hadron.internal.ops.Handles;
import dev.hadron.internal.runtime.HostAccess;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;

/** Loads and saves named arrays. */
public final class ArrayFiles {
  private ArrayFiles() {}

  public static Map<String, NDArray> load(Path file) {
    var arrays = new LinkedHashMap<String, NDArray>();
    boolean isComplete = false;
    try (var reader = new ParamsReader(file)) {
      reader
          .readIndex()
          .forEach(
              (name, entry) ->
                  arrays.put(
                      name,
                      Handles.wrap(
                          HostAccess.create(
                              Layout.contiguous(entry.type()),
                              memory ->
                                  onFile("read", file, () -> reader.readValues(entry, memory))))));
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
    var arrays = new LinkedHashMap<>(named);
    try (var draft = new AtomicFile(file)) {
      var writer =
          new ParamsWriter(draft.channel(), arrays.values().stream().map(Handles::type).toList());
      for (NDArray array : arrays.values()) {
        Handles.use(
            "save",
            array,
            tensor ->
                HostAccess.readBytes(
                    tensor,
                    values ->
                        onFile("write", file, () -> writer.writeArray(tensor.type(), values))));
      }
      writer.writeNames(arrays.keySet());
      draft.commit();
    } catch (IOException e) {
      throw FileErrors.cannot("write", file, e);
    }
  }

  @FunctionalInterface
  private interface FileWork {
    void run() throws IOException;
  }

  private static void onFile(String verb, Path file, FileWork work) {
    try {
      work.run();
    } catch (IOException e) {
      throw FileErrors.cannot(verb, file, e);
    }
  }
}
