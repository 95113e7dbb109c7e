package dev.hadron.examples;

import dev.hadron.NDArray;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.imageio.ImageIO;

/** Writes folders, text and pictures, with errors that name the file. */
final class OutputFiles {
  private OutputFiles() {}

  /** Also writes a file there, so that a wrong folder is found before it costs a run. */
  static Path createFolder(Path folder) {
    try {
      Files.delete(Files.createTempFile(Files.createDirectories(folder), "probe", null));
      return folder;
    } catch (IOException e) {
      throw new UncheckedIOException(
          "cannot write to the folder "
              + folder
              + (Files.isRegularFile(folder) ? ": it is a file" : ""),
          e);
    }
  }

  static Path writeText(String text, Path file) {
    try {
      return Files.writeString(file, text);
    } catch (IOException e) {
      throw new UncheckedIOException("cannot write " + file, e);
    }
  }

  /** Writes (height, width) gray values from 0 to 1. */
  static void writePng(NDArray gray, Path file) {
    int[][] rows = gray.mul(255).round().toArray(int[][].class);
    var image = new BufferedImage(rows[0].length, rows.length, BufferedImage.TYPE_BYTE_GRAY);
    for (int y = 0; y < rows.length; y++) {
      image.getRaster().setPixels(0, y, rows[y].length, 1, rows[y]);
    }
    try (OutputStream stream = Files.newOutputStream(file)) {
      ImageIO.write(image, "png", stream);
    } catch (IOException e) {
      throw new UncheckedIOException("cannot write " + file, e);
    }
  }
}
