package dev.hadron.gluon.data.vision;

import static java.util.Objects.requireNonNull;

import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.Scope;
import dev.hadron.Shape;
import dev.hadron.gluon.data.Batch;
import dev.hadron.gluon.data.Dataset;
import dev.hadron.gluon.data.internal.HostArrays;
import dev.hadron.internal.base.FileErrors;
import dev.hadron.internal.base.FileLimits;
import dev.hadron.internal.ir.TensorType;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.Map;
import java.util.zip.GZIPInputStream;

/** Reads IDX files, the format of MNIST and Fashion-MNIST. */
public final class Idx {
  private static final int GZIP_MAGIC = 0x1F8B;
  private static final int BUFFER_BYTES = 1 << 16;

  /** Deflate cannot shrink data further, which bounds what a compressed file can hold. */
  private static final int MAX_COMPRESSION = 1032;

  private static final int INT16 = 0x0B;
  private static final Map<Integer, DType> DTYPES =
      Map.of(
          0x08,
          DType.UINT8,
          0x09,
          DType.INT8,
          INT16,
          DType.INT32,
          0x0C,
          DType.INT32,
          0x0D,
          DType.FLOAT32,
          0x0E,
          DType.FLOAT64);

  private Idx() {}

  /**
   * Returns the array in a file, which may be compressed with gzip whatever its name. 16-bit
   * integers become int32.
   *
   * @throws UncheckedIOException naming the file, if it is missing, truncated or not an IDX file
   */
  public static NDArray read(Path file) {
    try (var raw = new BufferedInputStream(Files.newInputStream(file), BUFFER_BYTES)) {
      raw.mark(2);
      boolean isCompressed = (raw.read() << Byte.SIZE | raw.read()) == GZIP_MAGIC;
      raw.reset();
      try (var in =
          new DataInputStream(isCompressed ? new GZIPInputStream(raw, BUFFER_BYTES) : raw)) {
        return read(in, Files.size(file), isCompressed);
      } catch (UncheckedIOException e) {
        throw requireNonNull(e.getCause());
      }
    } catch (EOFException e) {
      throw FileErrors.cannot("read", file, new IOException("the file is truncated", e));
    } catch (IOException e) {
      throw FileErrors.cannot("read", file, e);
    }
  }

  private static NDArray read(DataInputStream in, long fileBytes, boolean isCompressed)
      throws IOException {
    int magic = in.readInt();
    int code = magic >>> Byte.SIZE;
    DType dtype = DTYPES.get(code);
    if (dtype == null) {
      throw new IOException(
          "it is not an IDX file: it starts with 0x" + HexFormat.of().toHexDigits(magic));
    }
    var type = new TensorType(dtype, readShape(in, magic & 0xFF));
    int width = code == INT16 ? Short.BYTES : dtype.bytes();
    if (type.size() * width > fileBytes * (isCompressed ? MAX_COMPRESSION : 1)) {
      throw new IOException(
          "the file is truncated: it declares " + type + ", which is more than it can hold");
    }
    FileLimits.require(
        type.size() * width, FileLimits.inflatedBytes(fileBytes), "bytes when inflated");
    return HostArrays.create(
        dtype,
        type.shape(),
        memory -> {
          try {
            readValues(in, width, memory, dtype.bytes());
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        });
  }

  /**
   * Returns a dataset of images, as (height, width, 1), and their labels, as int32.
   *
   * @throws UncheckedIOException naming the files, if they are not that or are not a pair
   */
  public static Dataset images(Path imageFile, Path labelFile) {
    Batch all =
        Scope.call(
            () -> {
              NDArray images = read(imageFile);
              NDArray labels = read(labelFile);
              if (images.shape().rank() != 3
                  || labels.dtype().isFloating()
                  || !labels.shape().equals(Shape.of(images.shape().get(0)))) {
                throw FileErrors.cannot(
                    "read",
                    imageFile + " with " + labelFile,
                    new IOException(
                        "they must hold images and a whole number for each, but hold %s and %s %s"
                            .formatted(images.shape(), labels.dtype(), labels.shape())));
              }
              return Batch.of(images.expandDims(3), labels.asType(DType.INT32));
            });
    return Dataset.of(all.data(), all.label());
  }

  private static Shape readShape(DataInputStream in, int rank) throws IOException {
    long[] sizes = new long[rank];
    for (int axis = 0; axis < rank; axis++) {
      sizes[axis] = Integer.toUnsignedLong(in.readInt());
    }
    try {
      return Shape.of(sizes);
    } catch (IllegalArgumentException e) {
      throw new IOException("it is not an IDX file: " + e.getMessage(), e);
    }
  }

  /** Turns big-endian elements of {@code width} bytes into native ones. */
  private static void readValues(
      DataInputStream in, int width, MemorySegment memory, int storedWidth) throws IOException {
    ByteBuffer piece = ByteBuffer.allocate(BUFFER_BYTES);
    long size = memory.byteSize() / storedWidth;
    for (long done = 0; done < size; ) {
      int count = (int) Math.min(BUFFER_BYTES / width, size - done);
      in.readFully(piece.array(), 0, count * width);
      if (width == 1) {
        MemorySegment.copy(piece.array(), 0, memory, ValueLayout.JAVA_BYTE, done, count);
      }
      for (int i = 0; width > 1 && i < count; i++) {
        switch (width) {
          case Short.BYTES ->
              memory.setAtIndex(ValueLayout.JAVA_INT, done + i, piece.getShort(i * width));
          case Integer.BYTES ->
              memory.setAtIndex(ValueLayout.JAVA_INT, done + i, piece.getInt(i * width));
          default -> memory.setAtIndex(ValueLayout.JAVA_LONG, done + i, piece.getLong(i * width));
        }
      }
      done += count;
    }
    // Reaching the end also makes gzip check its checksum.
    if (in.read() >= 0) {
      throw new IOException("it goes on after the " + size + " elements that its header declares");
    }
  }
}
