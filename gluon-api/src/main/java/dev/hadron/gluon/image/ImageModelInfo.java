package dev.hadron.gluon.image;

import static java.util.Objects.requireNonNull;

import dev.hadron.internal.base.AtomicFile;
import dev.hadron.internal.base.FileErrors;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What an exported image model does not say about itself: how to prepare its input, and the names
 * of its classes. It is an immutable value. By convention it is saved as {@code PREFIX-image.json},
 * beside {@code PREFIX-symbol.json}.
 */
public final class ImageModelInfo {
  private final Preprocessing preprocessing;
  private final List<String> labels;

  private ImageModelInfo(Preprocessing preprocessing, List<String> labels) {
    this.preprocessing = requireNonNull(preprocessing);
    this.labels = List.copyOf(labels);
  }

  /** Pairs a preprocessing with labels, which are in the order of the classes, and may be none. */
  public static ImageModelInfo of(Preprocessing preprocessing, List<String> labels) {
    return new ImageModelInfo(preprocessing, labels);
  }

  /**
   * Reads a file that {@link #save} or a person wrote.
   *
   * @throws UncheckedIOException naming the file and the place, if it is missing or wrong
   */
  public static ImageModelInfo load(Path file) {
    try (InputStream stream = Files.newInputStream(file)) {
      return read(stream);
    } catch (IOException e) {
      throw FileErrors.cannot("read", file, e);
    }
  }

  /**
   * Reads the rest of a stream, and leaves it open.
   *
   * @throws UncheckedIOException naming the place, if it is wrong
   */
  public static ImageModelInfo load(InputStream stream) {
    try {
      return read(stream);
    } catch (IOException e) {
      throw new UncheckedIOException("cannot read the image model info: " + e.getMessage(), e);
    }
  }

  private static ImageModelInfo read(InputStream stream) throws IOException {
    return InfoReader.read(Text.readAll(stream));
  }

  /** Writes JSON to a temporary file that is then renamed, so a failure leaves an old one whole. */
  public void save(Path file) {
    try (var draft = new AtomicFile(file)) {
      InfoWriter.write(this, Channels.newOutputStream(draft.channel()));
      draft.commit();
    } catch (IOException e) {
      throw FileErrors.cannot("write", file, e);
    }
  }

  /** Returns how an image becomes the model's input. */
  public Preprocessing preprocessing() {
    return preprocessing;
  }

  /** Returns the name of each class, or an empty list. */
  public List<String> labels() {
    return labels;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof ImageModelInfo that
        && preprocessing.equals(that.preprocessing)
        && labels.equals(that.labels);
  }

  @Override
  public int hashCode() {
    return Objects.hash(preprocessing, labels);
  }

  @Override
  public String toString() {
    return preprocessing + "; " + labels.size() + " labels";
  }
}
