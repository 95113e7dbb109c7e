package dev.hadron.gluon.data.vision;

import static dev.hadron.gluon.data.Failures.assertFails;
import static dev.hadron.testing.ArrayAssertions.assertClose;
import static java.util.Objects.requireNonNull;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.gluon.data.Batch;
import dev.hadron.gluon.data.DataLoader;
import dev.hadron.gluon.image.ImageDecoder;
import dev.hadron.gluon.image.InvalidImageException;
import dev.hadron.testing.Scoped;
import dev.hadron.testing.Tolerance;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Scoped
class ImageFolderTest {
  private static final Path IMAGES = Path.of("src/test/resources/images");

  @TempDir Path root;

  private Path add(String source, String name) throws IOException {
    Path file = root.resolve(name);
    Files.createDirectories(requireNonNull(file.getParent()));
    return Files.copy(IMAGES.resolve(source), file);
  }

  @Test
  void everyKindOfImageIsReadAndStrayFilesAreNot() throws IOException {
    List<String> kinds =
        List.of(
            "alpha.png",
            "cmyk.jpg",
            "colour-16.png",
            "gray_1.png",
            "orientation-6.jpg",
            "palette.png");
    for (String kind : kinds) {
      add(kind, "dog/" + kind.toUpperCase(Locale.ROOT));
    }
    add("plain.bmp", "cat/2024/a.bmp");
    for (String stray :
        List.of(
            ".DS_Store",
            "cat/.DS_Store",
            "cat/._a.jpg",
            "cat/Thumbs.db",
            "cat/notes.txt",
            "cat/.cache/a.png",
            "__MACOSX/cat/a.png",
            ".git/a.png")) {
      add("README.md", stray);
    }
    ImageFolder folder = ImageFolder.of(root);
    assertEquals(List.of("cat", "dog"), folder.classes());
    assertArrayEquals(new int[] {0, 1, 1, 1, 1, 1, 1}, folder.labels());
    for (int i = 0; i < kinds.size(); i++) {
      assertClose(
          ImageDecoder.color().decode(IMAGES.resolve(kinds.get(i))),
          folder.sample(i + 1).data(),
          Tolerance.EXACT);
    }
    Batch batch =
        folder.decoder(ImageDecoder.gray()).transformData(Transforms.resize(5, 4)).get(0, 1, 5);
    assertEquals(Shape.of(3, 4, 5, 1), batch.data().shape());
    assertClose(NDArray.of(new int[] {0, 1, 1}), batch.label());
  }

  @Test
  void aCorruptImageNamesItsFileInTheLoop() throws IOException {
    Path corrupt = add("README.md", "cat/a.jpg");
    try (var loader = DataLoader.of(ImageFolder.of(root), 1)) {
      assertFails(InvalidImageException.class, () -> loader.iterator().next(), corrupt);
    }
  }

  @Test
  void classesCanBeGivenAndMustCoverTheImages() throws IOException {
    assertFails(UncheckedIOException.class, () -> ImageFolder.of(root), root, "no images");
    Path dog = add("alpha.png", "dog/a.png");
    assertEquals(1, ImageFolder.of(root).classes(List.of("cat", "dog")).sample(0).label().item());
    assertFails(
        IllegalArgumentException.class,
        () -> ImageFolder.of(root).classes(List.of("cat")),
        dog,
        "'dog'");
  }
}
