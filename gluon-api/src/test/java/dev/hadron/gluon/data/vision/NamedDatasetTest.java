package dev.hadron.gluon.data.vision;

import static dev.hadron.gluon.data.Failures.assertFails;
import static dev.hadron.testing.ArrayAssertions.assertClose;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import com.sun.net.httpserver.HttpServer;
import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.gluon.data.Batch;
import dev.hadron.gluon.data.Printed;
import dev.hadron.testing.Scoped;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Scoped
class NamedDatasetTest {
  private static final byte[] IMAGES =
      HexFormat.of().parseHex("00000803000000020000000100000002" + "01020304");
  private static final byte[] LABELS = HexFormat.of().parseHex("0000080100000002" + "0709");

  private final Map<String, byte[]> served = new ConcurrentHashMap<>();
  private final AtomicInteger requests = new AtomicInteger();

  private final HttpServer server =
      HttpServer.create(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0), 0);
  private volatile int missingBytes;

  @TempDir Path cache;

  NamedDatasetTest() throws IOException {
    server.createContext(
        "/sets/",
        exchange -> {
          requests.incrementAndGet();
          byte[] body = served.get(exchange.getRequestURI().getPath());
          try (exchange) {
            exchange.sendResponseHeaders(body == null ? 404 : 200, body == null ? -1 : body.length);
            if (body != null) {
              exchange.getResponseBody().write(body, 0, body.length - missingBytes);
              exchange.getResponseBody().flush();
            }
          }
        });
    server.start();
  }

  @AfterEach
  void stop() {
    server.stop(0);
  }

  private NamedDataset local(NamedDataset dataset) {
    return dataset
        .baseAddress(URI.create("http://127.0.0.1:" + server.getAddress().getPort() + "/sets"))
        .cache(cache);
  }

  private String serve(String path, byte[] body) {
    served.put("/sets/" + path, body);
    return DigestUtils.sha1Hex(body);
  }

  private NamedDataset digits() {
    String images = serve("digits/train-images-idx3-ubyte.gz", IMAGES);
    String labels = serve("digits/train-labels-idx1-ubyte.gz", LABELS);
    return local(NamedDataset.of(Source.idx("digits", images, labels, images, labels)));
  }

  private long cachedFiles() throws IOException {
    try (Stream<Path> files = Files.walk(cache)) {
      return files.filter(Files::isRegularFile).count();
    }
  }

  /** A sample whose red plane starts with 1, 4, and whose green and blue ones with 2 and 3. */
  private static byte[] cifarSample(int... labels) {
    byte[] bytes = new byte[labels.length + 3072];
    IntStream.range(0, labels.length).forEach(i -> bytes[i] = (byte) labels[i]);
    IntStream.range(0, 4)
        .forEach(i -> bytes[labels.length + i % 3 * 1024 + i / 3] = (byte) (i + 1));
    return bytes;
  }

  private static byte[] archive(Map<String, byte[]> members) throws IOException {
    var bytes = new ByteArrayOutputStream();
    try (var tar = new TarArchiveOutputStream(new GZIPOutputStream(bytes))) {
      for (var member : members.entrySet()) {
        var entry = new TarArchiveEntry("batches-bin/" + member.getKey());
        entry.setSize(member.getValue().length);
        tar.putArchiveEntry(entry);
        tar.write(member.getValue());
        tar.closeArchiveEntry();
      }
    }
    return bytes.toByteArray();
  }

  @Test
  void downloadsOnceAndAgainOnlyWhatIsDamaged() throws IOException {
    Batch batch = digits().train().get(1);
    assertClose(NDArray.of(new int[] {3, 4}, 1, 1, 2, 1).asType(DType.UINT8), batch.data());
    assertClose(NDArray.of(new int[] {9}), batch.label());

    digits().train();
    assertEquals(2, requests.get());
    Files.write(cache.resolve("digits/train-labels-idx1-ubyte.gz"), new byte[10]);
    assertEquals(7, digits().train().sample(0).label().item());
    assertEquals(3, requests.get());
  }

  @Test
  void printsNothingUnlessAsked() {
    assertEquals(
        List.of(
            "Downloading train-images-idx3-ubyte.gz: 100% of 1 MB",
            "Downloading train-labels-idx1-ubyte.gz: 100% of 1 MB"),
        Printed.by(digits().showProgress()::train)
            .lines()
            .filter(line -> line.contains("100%"))
            .toList());
    assertEquals("", Printed.by(digits().cache(cache.resolve("other"))::train));
    assertEquals(4, requests.get());
  }

  @Test
  void aFailedDownloadLeavesNothing() throws IOException {
    assertFails(UncheckedIOException.class, digits()::test, "/sets/digits/t10k-images", "404");
    serve("mnist/train-images-idx3-ubyte.gz", IMAGES);
    assertFails(
        UncheckedIOException.class,
        local(NamedDataset.mnist())::train,
        "checksum is " + DigestUtils.sha1Hex(IMAGES));
    missingBytes = 3;
    assertFails(UncheckedIOException.class, digits()::train, "cannot download", "train-images");
    assertEquals(0, cachedFiles());
    missingBytes = 0;
    assertEquals(2, digits().train().size());
  }

  @Test
  void cifarIsReadFromItsArchive() throws IOException {
    var members =
        new HashMap<>(Map.of("test_batch.bin", cifarSample(9), "readme.html", new byte[5]));
    IntStream.rangeClosed(1, 5)
        .forEach(i -> members.put("data_batch_" + i + ".bin", cifarSample(i)));
    NamedDataset ten =
        local(
            NamedDataset.of(
                Source.cifar10(serve("cifar10/cifar-10-binary.tar.gz", archive(members)))));
    assertArrayEquals(
        new long[] {1, 2, 3, 4, 5}, ten.train().get(0, 1, 2, 3, 4).label().toLongArray());
    assertArrayEquals(
        new long[] {1, 2, 3, 4, 0}, Arrays.copyOf(ten.test().sample(0).data().toLongArray(), 5));
    assertEquals(1, requests.get());

    String sha1 =
        serve(
            "cifar100/cifar-100-binary.tar.gz", archive(Map.of("train.bin", cifarSample(19, 99))));
    assertEquals(
        99,
        local(NamedDataset.of(Source.cifar100(Cifar.HUNDRED, sha1)))
            .train()
            .sample(0)
            .label()
            .item());
    assertEquals(
        19,
        local(NamedDataset.of(Source.cifar100(Cifar.HUNDRED_COARSE, sha1)))
            .train()
            .sample(0)
            .label()
            .item());
  }

  @Test
  void aWrongCifarFileIsNamed() throws IOException {
    Path file = Files.write(cache.resolve("a.bin"), cifarSample(10));
    assertFails(UncheckedIOException.class, () -> Cifar.TEN.read(file), file, "label 10");
    assertFails(UncheckedIOException.class, () -> Cifar.HUNDRED.read(file), file, "3074-byte");
  }
}
