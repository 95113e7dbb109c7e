package dev.hadron.gluon.image;

import java.io.EOFException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import javax.imageio.plugins.tiff.TIFFTag;

/**
 * The entries of the first directory in a TIFF file or an EXIF block. A general reader loads every
 * value, and a small block can declare gigabytes of them. Damage throws {@link
 * IndexOutOfBoundsException}.
 */
final class TiffDirectory {
  private static final int DIRECTORY_POINTER = 4;

  // An entry is a tag, a type, a count, and the value or, if that is longer, its position.
  private static final int TYPE = 2;
  private static final int COUNT = 4;
  private static final int VALUE = 8;
  private static final int ENTRY_BYTES = 12;

  private final ByteBuffer tiff;

  TiffDirectory(ByteBuffer tiff) {
    this.tiff = tiff.order(tiff.get(0) == 'I' ? ByteOrder.LITTLE_ENDIAN : ByteOrder.BIG_ENDIAN);
  }

  OptionalInt shortValue(int tag) {
    return entries()
        .filter(entry -> unsignedShort(entry) == tag)
        .map(entry -> unsignedShort(entry + VALUE))
        .findFirst();
  }

  /** The JDK's reader skips a value that is cut off, and decodes with a default in its place. */
  void requireWhole() throws EOFException {
    if (entries().anyMatch(this::isCutOff)) {
      throw new EOFException();
    }
  }

  private boolean isCutOff(int entry) {
    int type = unsignedShort(entry + TYPE);
    if (type < TIFFTag.MIN_DATATYPE || type > TIFFTag.MAX_DATATYPE) {
      return false;
    }
    long bytes = TIFFTag.getSizeOfType(type) * unsignedInt(entry + COUNT);
    return bytes > Integer.BYTES && unsignedInt(entry + VALUE) + bytes > tiff.limit();
  }

  private IntStream entries() {
    int directory = tiff.getInt(DIRECTORY_POINTER);
    return IntStream.range(0, unsignedShort(directory))
        .map(i -> directory + Short.BYTES + i * ENTRY_BYTES);
  }

  private int unsignedShort(int at) {
    return Short.toUnsignedInt(tiff.getShort(at));
  }

  private long unsignedInt(int at) {
    return Integer.toUnsignedLong(tiff.getInt(at));
  }
}
