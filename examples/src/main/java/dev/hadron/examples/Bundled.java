package dev.hadron.examples;

import static java.util.Objects.requireNonNull;

import java.net.URISyntaxException;
import java.nio.file.Path;

/** Finds the resources that come with the examples, which run from a folder of classes. */
final class Bundled {
  private Bundled() {}

  static Path folder(String name) {
    try {
      return Path.of(requireNonNull(Bundled.class.getResource("/" + name)).toURI());
    } catch (URISyntaxException e) {
      throw new IllegalStateException(e);
    }
  }
}
