package dev.hadron.gluon.data.vision;

import dev.hadron.gluon.data.Dataset;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * The files of a named dataset, in the folder {@code name}, and how each part is read from them.
 */
record Source(String name, Part train, Part test) {
  record Part(List<Download> files, Function<List<Path>, Dataset> reader) {}

  // The folders, names and checksums are those of MXNet's gluon/data/vision/datasets.py.
  static final Source MNIST =
      idx(
          "mnist",
          "6c95f4b05d2bf285e1bfb0e7960c31bd3b3f8a7d",
          "2a80914081dc54586dbdf242f9805a6b8d2a15fc",
          "c3a25af1f52dad7f726cce8cacb138654b760d48",
          "763e7fa3757d93b0cdec073cef058b2004252c17");
  static final Source FASHION_MNIST =
      idx(
          "fashion-mnist",
          "0cf37b0d40ed5169c6b3aba31069a9770ac9043d",
          "236021d52f1e40852b06a4c3008d8de8aef1e40b",
          "626ed6a7c06dd17c0eec72fa3be1740f146a2863",
          "17f9ab60e7257a1620f4ad76bbbaf857c3920701");
  static final Source CIFAR_10 = cifar10("fab780a1e191a7eda0f345501ccd62d20f7ed891");
  static final String CIFAR_100_SHA1 = "a0bb982c76b83111308126cc779a992fa506b90b";

  static Source idx(
      String name, String trainImages, String trainLabels, String testImages, String testLabels) {
    return new Source(
        name, idxPart("train", trainImages, trainLabels), idxPart("t10k", testImages, testLabels));
  }

  static Source cifar10(String sha1) {
    var archive = new Download("cifar-10-binary.tar.gz", sha1);
    List<String> batches =
        IntStream.rangeClosed(1, 5).mapToObj(i -> "data_batch_" + i + ".bin").toList();
    return new Source(
        "cifar10",
        cifarPart(Cifar.TEN, archive, batches),
        cifarPart(Cifar.TEN, archive, List.of("test_batch.bin")));
  }

  static Source cifar100(Cifar labels, String sha1) {
    var archive = new Download("cifar-100-binary.tar.gz", sha1);
    return new Source(
        "cifar100",
        cifarPart(labels, archive, List.of("train.bin")),
        cifarPart(labels, archive, List.of("test.bin")));
  }

  private static Part idxPart(String prefix, String images, String labels) {
    return new Part(
        List.of(
            new Download(prefix + "-images-idx3-ubyte.gz", images),
            new Download(prefix + "-labels-idx1-ubyte.gz", labels)),
        files -> Idx.images(files.getFirst(), files.getLast()));
  }

  private static Part cifarPart(Cifar format, Download archive, List<String> members) {
    return new Part(List.of(archive), files -> format.readArchive(files.getFirst(), members));
  }
}
