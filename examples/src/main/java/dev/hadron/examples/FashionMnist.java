package dev.hadron.examples;

import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.gluon.data.Dataset;
import dev.hadron.gluon.data.vision.Idx;
import dev.hadron.gluon.image.Preprocessing;
import dev.hadron.ops.Images.Interpolation;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * The training and test images, as float32 (1, height, width) from 0 to 1. They belong to the
 * caller's scope.
 */
record FashionMnist(String source, Dataset train, Dataset test) {
  static final String HELP =
      "A folder with the four IDX files, compressed or not. Debian's dataset-fashion-mnist has"
          + " them in /usr/share/datasets/fashion-mnist. By default, a small sample is used.";

  static final List<String> LABELS =
      List.of(
          "T-shirt/top",
          "Trouser",
          "Pullover",
          "Dress",
          "Coat",
          "Sandal",
          "Shirt",
          "Sneaker",
          "Bag",
          "Ankle boot");
  static final int CLASSES = LABELS.size();

  /**
   * Makes any image like those of the dataset. Averaging areas keeps a photo's shrinking smooth.
   */
  static final Preprocessing PREPROCESSING =
      Preprocessing.gray().resize(28, 28).interpolation(Interpolation.AREA);

  private static final Shape IMAGE = Shape.of(28, 28);

  static FashionMnist sample() {
    return read("the bundled sample of Fashion-MNIST", Bundled.folder("fashion-mnist-sample"));
  }

  static FashionMnist read(Path folder) {
    return read(folder.toString(), folder);
  }

  private static FashionMnist read(String source, Path folder) {
    return new FashionMnist(source, split(folder, "train"), split(folder, "t10k"));
  }

  private static Dataset split(Path folder, String name) {
    Path imageFile = find(folder, name + "-images", "idx3-ubyte");
    Path labelFile = find(folder, name + "-labels", "idx1-ubyte");
    NDArray images = Idx.read(imageFile);
    NDArray labels = Idx.read(labelFile);
    Shape shape = images.shape();
    if (images.dtype() != DType.UINT8
        || shape.rank() != 3
        || shape.size() == 0
        || !images.get(0).shape().equals(IMAGE)) {
      throw new IllegalArgumentException(
          imageFile
              + " must hold uint8 images of shape "
              + IMAGE
              + ", but it holds "
              + images.dtype()
              + " "
              + shape);
    }
    if (labels.dtype() != DType.UINT8 || !labels.shape().equals(Shape.of(shape.get(0)))) {
      throw new IllegalArgumentException(
          labelFile
              + " must hold one uint8 label for each of the "
              + shape.get(0)
              + " images in "
              + imageFile.getFileName()
              + ", but it holds "
              + labels.dtype()
              + " "
              + labels.shape());
    }
    if (labels.max().item() >= CLASSES) {
      throw new IllegalArgumentException(
          labelFile
              + " must hold labels below "
              + CLASSES
              + ", but label "
              + (long) labels.argmax(0).item()
              + " is "
              + (long) labels.max().item());
    }
    return Dataset.of(images.expandDims(1), labels).mapData(pixels -> pixels.div(255));
  }

  /**
   * Finds a file as it is published, or as unpacking programs rename it. If there is none, returns
   * the usual name.
   */
  private static Path find(Path folder, String stem, String kind) {
    List<Path> spellings =
        Stream.of("-" + kind + ".gz", "-" + kind, "." + kind, "." + kind + ".gz")
            .map(ending -> folder.resolve(stem + ending))
            .toList();
    return spellings.stream().filter(Files::isRegularFile).findFirst().orElse(spellings.getFirst());
  }

  @Override
  public String toString() {
    return String.format(
        Locale.ROOT, "%s (%,d training and %,d test images)", source, train.size(), test.size());
  }
}
