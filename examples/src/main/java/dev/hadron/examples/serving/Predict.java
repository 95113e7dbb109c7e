package dev.hadron.examples.serving;

import static java.util.Objects.requireNonNull;

import dev.hadron.NDArray;
import dev.hadron.OutOfDeviceMemoryException;
import dev.hadron.examples.serving.Classifier.Guess;
import dev.hadron.gluon.image.InvalidImageException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Prints a line for each image file. */
@Command(
    name = "predict",
    sortOptions = false,
    abbreviateSynopsis = true,
    description = {"Classifies image files with an exported model.", ModelOptions.HELP})
public final class Predict implements Callable<Integer> {
  @Mixin ModelOptions model = new ModelOptions();

  @Parameters(
      index = "1..*",
      arity = "1..*",
      paramLabel = "IMAGE",
      description = "JPEG, PNG, WebP, GIF, BMP or TIFF files.")
  List<Path> images = new ArrayList<>();

  @Spec @Nullable CommandSpec command;

  Predict() {}

  @Override
  public Integer call() {
    CommandLine console = requireNonNull(command).commandLine();
    int status = 0;
    try (Classifier classifier = model.open(console.getErr())) {
      for (Path file : images) {
        try (NDArray image = classifier.decoder().decode(file)) {
          String guesses =
              classifier.classify(image).stream()
                  .map(guess -> describe(guess, classifier.givesProbabilities()))
                  .collect(Collectors.joining("; "));
          console.getOut().println(Terminal.line(file + ": " + guesses));
        } catch (InvalidImageException | UncheckedIOException e) {
          console.getErr().println(Terminal.line("error: " + e.getMessage()));
          status = 1;
        } catch (OutOfDeviceMemoryException | OutOfMemoryError _) {
          console.getErr().println(Terminal.line("error: there is too little memory for " + file));
          status = 1;
        }
      }
    }
    return status;
  }

  private static String describe(Guess guess, boolean isProbability) {
    return isProbability
        ? String.format(Locale.ROOT, "%s (%.1f%%)", guess.label(), 100 * guess.score())
        : guess.label() + " (" + guess.score() + ")";
  }
}
