package dev.hadron.gluon.data.vision;

import static java.util.Objects.requireNonNull;

import dev.hadron.gluon.data.Dataset;
import java.net.URI;
import java.nio.file.Path;

/**
 * A well-known dataset, which is downloaded once into a cache and checked against its checksum on
 * every use. A sample is a uint8 (height, width, channels) image and an int32 label. A setting
 * returns a new value.
 */
public final class NamedDataset {
  /** Hears how a download is going. */
  @FunctionalInterface
  public interface Progress {
    /** Called as bytes arrive. The total is -1 if the server does not give it. */
    void update(String file, long bytes, long total);
  }

  private static final URI MXNET =
      URI.create("https://apache-mxnet.s3-accelerate.dualstack.amazonaws.com/gluon/dataset/");

  private final Source source;
  private final URI address;
  private final Path cache;
  private final Progress progress;

  private NamedDataset(Source source, URI address, Path cache, Progress progress) {
    this.source = source;
    this.address = address;
    this.cache = requireNonNull(cache, "cache");
    this.progress = requireNonNull(progress, "progress");
  }

  static NamedDataset of(Source source) {
    return new NamedDataset(
        source,
        MXNET,
        Path.of(System.getProperty("user.home"), ".cache", "hadron", "datasets"),
        (_, _, _) -> {});
  }

  /** Returns MNIST's handwritten digits, 28 by 28 and gray. Its folder is {@code mnist}. */
  public static NamedDataset mnist() {
    return of(Source.MNIST);
  }

  /** Returns Fashion-MNIST's clothes, 28 by 28 and gray. Its folder is {@code fashion-mnist}. */
  public static NamedDataset fashionMnist() {
    return of(Source.FASHION_MNIST);
  }

  /** Returns CIFAR-10, 32 by 32 in colour. Its folder is {@code cifar10}. */
  public static NamedDataset cifar10() {
    return of(Source.CIFAR_10);
  }

  /** Returns CIFAR-100 with its 100 fine classes. Its folder is {@code cifar100}. */
  public static NamedDataset cifar100() {
    return of(Source.cifar100(Cifar.HUNDRED, Source.CIFAR_100_SHA1));
  }

  /** Returns CIFAR-100 with its 20 coarse classes. */
  public static NamedDataset cifar100Coarse() {
    return of(Source.cifar100(Cifar.HUNDRED_COARSE, Source.CIFAR_100_SHA1));
  }

  /** Sets where the datasets' folders are kept. The default is {@code ~/.cache/hadron/datasets}. */
  public NamedDataset cache(Path folder) {
    return new NamedDataset(source, address, folder, progress);
  }

  /**
   * Sets the http, https or file address that has the datasets' folders. The default is MXNet's.
   */
  public NamedDataset baseAddress(URI base) {
    if (!base.toString().matches("(?i)(https?://[^/?#]|file:/)[^?#]*")) {
      throw new IllegalArgumentException(
          "NamedDataset: the base address must be an http, https or file address with no query, but"
              + " it is "
              + base);
    }
    return new NamedDataset(
        source, base.toString().endsWith("/") ? base : URI.create(base + "/"), cache, progress);
  }

  /** Prints a line on standard output for each tenth of a download. */
  public NamedDataset showProgress() {
    return progress(new ProgressLines());
  }

  /** Sets who hears of downloads instead. With neither setting, nothing is printed. */
  public NamedDataset progress(Progress listener) {
    return new NamedDataset(source, address, cache, listener);
  }

  /**
   * Returns the training samples.
   *
   * @throws java.io.UncheckedIOException naming the address and the file, if a download fails
   */
  public Dataset train() {
    return load(source.train());
  }

  /** Returns the test samples, as {@link #train} does. */
  public Dataset test() {
    return load(source.test());
  }

  private Dataset load(Source.Part part) {
    URI folder = address.resolve(source.name() + "/");
    return part.reader()
        .apply(
            part.files().stream()
                .map(file -> file.fetch(folder, cache.resolve(source.name()), progress))
                .toList());
  }
}
