package dev.hadron.examples;

import dev.hadron.Scope;
import dev.hadron.gluon.data.Batch;
import dev.hadron.gluon.data.Dataset;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Locale;
import javax.imageio.ImageIO;

/** Writes the first images of Fashion-MNIST as PNG files, to have something to classify. */
final class SampleImages {
  private static final int COUNT = 10;

  private SampleImages() {}

  /** Names each file after its position and its true class, as in {@code 0-ankle-boot.png}. */
  static void write(Dataset dataset, Path folder) {
    for (int i = 0; i < Math.min(COUNT, dataset.size()); i++) {
      try (var _ = Scope.open()) {
        Batch sample = dataset.get(i);
        String label = FashionMnist.LABELS.get((int) sample.label().get(0).item());
        String name = i + "-" + label.toLowerCase(Locale.ROOT).replaceAll("\\W", "-") + ".png";
        write(
            sample.data().get(0, 0).mul(255).round().toArray(int[][].class), folder.resolve(name));
      }
    }
  }

  private static void write(int[][] rows, Path file) {
    var image = new BufferedImage(rows[0].length, rows.length, BufferedImage.TYPE_BYTE_GRAY);
    for (int y = 0; y < rows.length; y++) {
      image.getRaster().setPixels(0, y, rows[y].length, 1, rows[y]);
    }
    try {
      ImageIO.write(image, "png", file.toFile());
    } catch (IOException e) {
      throw new UncheckedIOException("cannot write " + file, e);
    }
  }
}
