package dev.hadron.suites.files;

import static dev.hadron.suites.support.Checks.assertRefused;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.hadron.NDArrays;
import dev.hadron.gluon.data.recordio.RecordFile;
import dev.hadron.gluon.data.table.Csv;
import dev.hadron.gluon.data.table.LibSvm;
import dev.hadron.gluon.data.vision.Idx;
import dev.hadron.graph.Symbol;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import java.util.zip.ZipEntry;

/**
 * Gives each reader a file past each limit, and a deep graph within them. It runs in a small heap.
 */
final class PastTheLimits {
  static final String DONE = "All were refused, and the deep graph loaded.";

  private static final int MIB = 1 << 20;
  private static final int ARRAYS = 250_000;
  private static final int NAME = 1 << 16;
  private static final int DENSE_TAG = 0xF993FAC9;
  private static final int RECORD_MAGIC = 0xCED7230A;
  private static final Path FILE = Path.of("past");

  private PastTheLimits() {}

  public static void main(String[] arguments) throws IOException {
    params();
    safetensors();
    numpy();
    symbols();
    data();
    deepGraph();
    System.out.println(DONE);
  }

  private static void params() throws IOException {
    refused(NDArrays::load, write(params(5_000_000, 0)), "5000000 arrays, and the limit is 250000");
    refused(
        NDArrays::load,
        write(params(1, 0).putInt(DENSE_TAG).putInt(0).putInt(33)),
        "33 axes, and the limit is 32");
    refused(NDArrays::load, write(withNames(1, NAME + 1)), "65537 bytes, and the limit is 65536");
    refused(
        NDArrays::load, write(withNames(513, NAME)), "names or more, and the limit is 33554432");
    ByteBuffer sparse = params(1, 0).putInt(DENSE_TAG).putInt(1);
    sparse.putInt(2).putLong(0).putLong(1L << 40).putInt(2).putLong(99).putLong(1L << 40);
    sparse.putLong(1).putInt(0).putInt(6).putInt(1).putLong(0).putLong(0);
    refused(NDArrays::load, write(sparse), "empty row-sparse array, and the limit is 16777216");
  }

  private static ByteBuffer params(long count, int room) {
    return buffer(room + 256).putLong(0x112).putLong(0).putLong(count);
  }

  private static ByteBuffer withNames(int count, int length) {
    ByteBuffer bytes = params(count, count * (length + 64));
    for (int i = 0; i < count; i++) {
      bytes.putInt(DENSE_TAG).putInt(0).putInt(1).putLong(1).putLong(1).putInt(0).putFloat(0);
    }
    bytes.putLong(count);
    for (int i = 0; i < count; i++) {
      bytes
          .putLong(length)
          .put(Integer.toString(1000 + i).getBytes(UTF_8))
          .put(new byte[length - 4]);
    }
    return bytes;
  }

  private static void safetensors() throws IOException {
    refused(
        NDArrays::load,
        grow(write(buffer(9).putLong(99_000_000).put((byte) '{')), 99_000_008),
        "the limit is 33554432");
    String empty = "':{'dtype':'U8','shape':[0],'data_offsets':[0,0]}";
    refused(
        NDArrays::load,
        header("{'" + "n".repeat(31 * MIB) + empty + "}"),
        "in a name, and the limit is 65536");
    refused(
        NDArrays::load,
        header("{'" + "\u20ac".repeat(NAME / 2) + empty + "}"),
        "98304 bytes in a name");
    refused(
        NDArrays::load,
        header(
            IntStream.rangeClosed(0, ARRAYS)
                .mapToObj(i -> "'" + i + empty)
                .collect(Collectors.joining(",", "{", "}"))),
        "arrays or more, and the limit is 250000");
    refused(
        NDArrays::load,
        header("{'a" + empty.replace("[0]", "[0" + ",1".repeat(32) + "]") + "}"),
        "at most 32 axes");
  }

  private static Path header(String json) throws IOException {
    return Fixtures.rewrite(FILE, Fixtures.safetensors(json, new byte[0]));
  }

  private static void numpy() throws IOException {
    byte[] npy = Fixtures.npy("'<f4'", "(" + "1,".repeat(33) + ")", new byte[4]);
    refused(NDArrays::load, Fixtures.rewrite(FILE, npy), "at most 32 axes");

    ByteBuffer end =
        buffer(22)
            .putInt(0x06054b50)
            .putInt(0)
            .putInt(0)
            .putInt(300 * MIB)
            .putInt(4)
            .putShort((short) 0);
    refused(
        NDArrays::load,
        writeAt(Fixtures.rewrite(FILE, "PK\3\4".getBytes(UTF_8)), 4 + 300 * MIB, end),
        "zip directory",
        "the limit is 33554432");

    String[] names =
        IntStream.rangeClosed(0, ARRAYS).mapToObj(Integer::toString).toArray(String[]::new);
    refused(
        NDArrays::load,
        Fixtures.rewrite(FILE, Fixtures.zip(ZipEntry.STORED, new byte[0], names)),
        "250001 arrays, and the limit is 250000");

    byte[] zip = Fixtures.zip(ZipEntry.DEFLATED, npy, "a", "b", "c");
    ByteBuffer fields = ByteBuffer.wrap(zip).order(ByteOrder.LITTLE_ENDIAN);
    IntStream.range(0, zip.length - 4)
        .filter(at -> fields.getInt(at) == 0x02014b50)
        .forEach(entry -> fields.putInt(entry + 24, Integer.MAX_VALUE));
    refused(
        NDArrays::load,
        Fixtures.rewrite(FILE, zip),
        "the limit for all arrays of this file is 4294967296");
  }

  private static void symbols() throws IOException {
    refused(
        Symbol::load,
        grow(Fixtures.rewrite(FILE, "{".getBytes(UTF_8)), 300 * MIB),
        "the limit of 134217728 bytes");
    refused(Symbol::load, gzip("{", " ", 300), "past a limit", "134217728");
    refused(Symbol::load, gzip("{'heads': [", "[],", 300), "past a limit", "16000000");
    refused(
        Symbol::load, gzip("{'nodes': [", "{},", 300), "nodes or more, and the limit is 1000000");
    refused(Symbol::load, gzip("{'nodes': ", "[", 300), "at most eight deep", "(40)");
    refused(Symbol::load, gzip("{'", "k", 300), "past a limit", "(256)");
    refused(Symbol::load, gzip("{'note': '", "t", 300), "past a limit", "16777216");
    refused(
        Symbol::load,
        graph("{'op': 'null', 'name': '" + "n".repeat(NAME + 1) + "'}"),
        "in a name, and the limit is 65536");
    String variable = "{'op': 'null', 'name': 'x', 'inputs': [], 'attrs': {'__shape__': '(%s)'}}";
    refused(Symbol::load, graph(variable.formatted("1,".repeat(33))), "at most 32 axes");
    refused(
        Symbol::load,
        graph(variable.formatted("1,".repeat(7 * MIB))),
        "the limit of 65536 entries");
    String split =
        ",{'op': 'split', 'name': 's', 'inputs': [[0, 0]], 'attrs': {'num_outputs': '1000000'}}";
    refused(
        Symbol::load,
        graph(variable.formatted("1") + split.repeat(1000)),
        "more than 1048576 outputs");
  }

  private static Path graph(String nodes) throws IOException {
    return Fixtures.rewrite(FILE, json("{'heads': [[0, 0]], 'nodes': [" + nodes + "]}"));
  }

  /** A gzip file may have many members, so a mebibyte is compressed once and repeated. */
  private static Path gzip(String start, String repeated, int mebibytes) throws IOException {
    byte[] member = deflate(json(repeated.repeat(MIB / repeated.length())));
    try (OutputStream out = Files.newOutputStream(Fixtures.rewrite(FILE, new byte[0]))) {
      out.write(deflate(json(start)));
      for (int i = 0; i < mebibytes; i++) {
        out.write(member);
      }
    }
    return FILE;
  }

  private static void data() throws IOException {
    refused(
        Idx::read,
        Fixtures.rewrite(FILE, Arrays.copyOf(Fixtures.hex("00000821"), 200)),
        "at most 32 axes");
    refused(
        Idx::read,
        grow(Fixtures.rewrite(FILE, deflate(Fixtures.hex("00000802 00010000 00010001"))), 8 * MIB),
        "inflated, and the limit is 4294967296");

    grow(Fixtures.rewrite(FILE, "1\r\n".getBytes(UTF_8)), 900 * MIB);
    refused(
        file -> LibSvm.of(file).read(), FILE, "line 2 is longer than the limit of 16777216 bytes");
    refused(file -> Csv.of(file).read(), FILE, "line 2 is longer than the limit of 16777216 bytes");
    refused(file -> LibSvm.of(file).read(), grow(FILE, 1_000_000_001), "the limit of 1 GB");

    int half = 256 * MIB;
    write(buffer(8).putInt(RECORD_MAGIC).putInt(1 << 29 | half));
    writeAt(FILE, 8 + half, buffer(8).putInt(RECORD_MAGIC).putInt(3 << 29 | half));
    refused(RecordFile::of, grow(FILE, 16 + 2 * half), "the limit of 536870911 bytes");
  }

  /** 100,000 dense layers, each with a weight that has the annotations which Gluon gives it. */
  private static void deepGraph() throws IOException {
    int layers = 100_000;
    try (var out = Files.newBufferedWriter(Fixtures.rewrite(FILE, new byte[0]))) {
      out.write("{\"nodes\": [{\"op\": \"null\", \"name\": \"data\", \"inputs\": []}");
      for (int i = 0; i < layers; i++) {
        out.write(
            (",{'op': 'null', 'name': 'dense"
                    + i
                    + "_weight', 'inputs': [], 'attrs': {'__dtype__': '0', '__lr_mult__': '1.0',"
                    + " '__shape__': '(4, 4)', '__wd_mult__': '1.0'}},{'op': 'FullyConnected',"
                    + " 'name': 'dense"
                    + i
                    + "', 'attrs': {'flatten': 'True', 'no_bias': 'True', 'num_hidden': '4'},"
                    + " 'inputs': [["
                    + 2 * i
                    + ", 0, 0], ["
                    + (2 * i + 1)
                    + ", 0, 0]]}")
                .replace('\'', '"'));
      }
      out.write("], \"heads\": [[" + 2 * layers + ", 0, 0]]}");
    }
    assertEquals(layers + 1, Symbol.load(FILE).arguments().size());
  }

  private static void refused(Consumer<Path> reader, Path file, String... problem) {
    assertRefused(
        UncheckedIOException.class,
        () -> reader.accept(file),
        Stream.concat(Stream.of("cannot read " + file), Stream.of(problem)).toArray(String[]::new));
  }

  private static ByteBuffer buffer(int bytes) {
    return ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }

  private static byte[] json(String text) {
    return text.replace('\'', '"').getBytes(UTF_8);
  }

  private static byte[] deflate(byte[] plain) throws IOException {
    var bytes = new ByteArrayOutputStream();
    try (var out = new GZIPOutputStream(bytes)) {
      out.write(plain);
    }
    return bytes.toByteArray();
  }

  private static Path write(ByteBuffer bytes) throws IOException {
    return writeAt(Fixtures.rewrite(FILE, new byte[0]), 0, bytes);
  }

  private static Path writeAt(Path file, long position, ByteBuffer bytes) throws IOException {
    try (var out = new RandomAccessFile(file.toFile(), "rw")) {
      out.seek(position);
      out.write(bytes.array(), bytes.arrayOffset(), bytes.position());
    }
    return file;
  }

  /** Adds zeros, which most file systems do not store. */
  private static Path grow(Path file, long length) throws IOException {
    try (var out = new RandomAccessFile(file.toFile(), "rw")) {
      out.setLength(length);
    }
    return file;
  }
}
