package dev.hadron.examples;

import dev.hadron.Scope;
import dev.hadron.gluon.data.Dataset;
import dev.hadron.gluon.data.Sample;
import java.nio.file.Path;
import java.util.Locale;
import java.util.function.Function;

/**
 * Writes the first images of Fashion-MNIST as PNG files, each named as in {@code 0-ankle-boot.png}.
 */
final class SampleImages {
  private SampleImages() {}

  /** Writes ten images, to have something to classify. */
  static Path write(Dataset dataset, Path folder) {
    OutputFiles.createFolder(folder);
    write(dataset.take(10), _ -> folder);
    return folder;
  }

  /** Writes an image folder whose four classes are coarser than the dataset's ten. */
  static Path writeByKind(Dataset dataset, Path root) {
    write(dataset.take(400), label -> OutputFiles.createFolder(root.resolve(kind(label))));
    return root;
  }

  private static String kind(String label) {
    return switch (label) {
      case "Sandal", "Sneaker", "Ankle boot" -> "shoes";
      case "Trouser", "Dress" -> "trousers-and-dresses";
      case "Bag" -> "bags";
      default -> "tops";
    };
  }

  private static void write(Dataset dataset, Function<String, Path> folderOfLabel) {
    for (int i = 0; i < dataset.size(); i++) {
      try (var _ = Scope.open()) {
        Sample sample = dataset.sample(i);
        String label = FashionMnist.LABELS.get((int) sample.label().item());
        String name = i + "-" + label.toLowerCase(Locale.ROOT).replaceAll("\\W", "-") + ".png";
        OutputFiles.writePng(sample.data().get(0), folderOfLabel.apply(label).resolve(name));
      }
    }
  }
}
