package dev.hadron.examples.serving;

import static java.util.Objects.requireNonNull;

import dev.hadron.gluon.image.ImageModelInfo;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The files of an export, which share a prefix. */
record ModelFiles(Path symbol) {
  static final String HELP =
      "The model: PREFIX-symbol.json, the prefix alone, or a folder that holds one model.";

  private static final String SYMBOL_ENDING = "-symbol.json";
  private static final String JSON_ENDING = "\\.json(\\.gz)?$";

  static ModelFiles find(Path model) {
    Path completed = Path.of(model + SYMBOL_ENDING);
    if (Files.isRegularFile(completed)) {
      return new ModelFiles(completed);
    }
    if (Files.isDirectory(model)) {
      List<Path> symbols = list(model, ".*" + Pattern.quote(SYMBOL_ENDING));
      if (symbols.size() != 1) {
        throw new IllegalArgumentException(
            symbols.isEmpty()
                ? "the folder " + model + " has no file whose name ends in " + SYMBOL_ENDING
                : "the folder " + model + " has several models. Name one of " + symbols);
      }
      return new ModelFiles(symbols.getFirst());
    }
    if (!Files.exists(model)) {
      throw new IllegalArgumentException(
          "cannot find " + model + (model.toString().endsWith(".json") ? "" : " or " + completed));
    }
    if (!name(model).matches(".*" + JSON_ENDING)) {
      throw new IllegalArgumentException(
          model + " is not a model's graph. Name the file that ends in " + SYMBOL_ENDING);
    }
    return new ModelFiles(model);
  }

  /** Returns the parameters of the last epoch. */
  Path params() {
    return list(symbol.resolveSibling(""), Pattern.quote(prefix()) + "-\\d{4,}\\.params").stream()
        .max(
            Comparator.comparingInt((Path file) -> name(file).length())
                .thenComparing(Path::compareTo))
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "cannot find "
                        + symbol.resolveSibling(prefix() + "-0000.params")
                        + " or a later epoch. Name the parameters with --params."));
  }

  Path infoFile() {
    return symbol.resolveSibling(prefix() + "-image.json");
  }

  Optional<ImageModelInfo> info() {
    return Optional.of(infoFile()).filter(Files::exists).map(ImageModelInfo::load);
  }

  private String prefix() {
    return name(symbol).replaceFirst("(-symbol)?" + JSON_ENDING, "");
  }

  private static String name(Path file) {
    return requireNonNull(file.getFileName()).toString();
  }

  private static List<Path> list(Path folder, String pattern) {
    try (Stream<Path> files = Files.list(folder)) {
      return files.filter(file -> name(file).matches(pattern)).sorted().toList();
    } catch (IOException e) {
      throw new UncheckedIOException("cannot list the folder " + folder.toAbsolutePath(), e);
    }
  }
}
