package dev.hadron.internal.format;

import dev.hadron.Shape;
import dev.hadron.internal.ir.Layout;
import dev.hadron.internal.ir.Shapes;
import dev.hadron.internal.ir.TensorType;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;

/*
 *   file    MAGIC, u8 major version, u8 minor version, length, text, values
 *   length  little-endian: u16 in version 1, u32 in versions 2 and 3
 *   text    {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }, spaces, a newline;
 *           UTF-8 in version 3, and Latin-1 before it
 */

/** What precedes the values in a {@code .npy} file. */
record NpyHeader(Element element, ByteOrder order, boolean isFortran, Shape shape) {
  static final String MAGIC = "\u0093NUMPY";

  private static final int MAX_TEXT_BYTES = 1 << 20;
  private static final int ALIGNMENT = 64;

  /** Reads a header, and checks that just the values it describes are left. */
  static NpyHeader read(Input input) throws IOException {
    NpyDictionary dictionary = NpyDictionary.parse(readText(input), input);
    String code = dictionary.descr().replaceFirst("^[<>=|]", "");
    var header =
        new NpyHeader(
            Element.ofNumpy(code).orElseThrow(() -> unsupported(input, dictionary.descr(), code)),
            dictionary.descr().startsWith(">") ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN,
            dictionary.isFortran(),
            dictionary.shape());
    long bytes = header.valueBytes();
    input.require(bytes);
    if (input.remaining() > bytes) {
      throw input.malformed(
          "the shape %s takes %s bytes, but %s follow"
              .formatted(header.shape, bytes, input.remaining()));
    }
    return header;
  }

  private static String readText(Input input) throws IOException {
    if (input.remaining() < MAGIC.length()
        || !input.readText(MAGIC.length(), StandardCharsets.ISO_8859_1, "it").equals(MAGIC)) {
      throw input.malformed("it does not start as a .npy file does");
    }
    ByteBuffer version = input.read(2);
    int major = Byte.toUnsignedInt(version.get());
    int minor = Byte.toUnsignedInt(version.get());
    if (major < 1 || major > 3 || minor != 0) {
      throw input.malformed(
          "it has version " + major + "." + minor + ", and only 1.0, 2.0 and 3.0 are known");
    }
    long bytes =
        major == 1
            ? Short.toUnsignedLong(input.read(Short.BYTES).getShort())
            : Integer.toUnsignedLong(input.readInt());
    if (bytes > MAX_TEXT_BYTES) {
      throw input.malformed("its header declares " + bytes + " bytes");
    }
    return input.readText(
        (int) bytes,
        major == 3 ? StandardCharsets.UTF_8 : StandardCharsets.ISO_8859_1,
        "its header");
  }

  private static IOException unsupported(Input input, String descr, String code) {
    String kind =
        switch (code.isEmpty() ? ' ' : code.charAt(0)) {
          case 'O' -> "pickled Python objects";
          case 'S', 'U', 'a' -> "strings";
          case 'c' -> "complex numbers";
          case 'M', 'm' -> "dates or durations";
          case 'V' -> "raw bytes";
          default -> "an unknown type";
        };
    return input.malformed(
        "its dtype " + Names.quote(descr) + " stands for " + kind + ", which cannot be loaded");
  }

  /** How many bytes the values take in the file. */
  long valueBytes() {
    return shape.size() * element.bytes;
  }

  /** Fortran order is only strides, so its values are read as they lie. */
  Layout layout() {
    var type = new TensorType(element.dtype, shape);
    return isFortran
        ? Layout.dense(type, Shapes.range(0, shape.rank()).reversed())
        : Layout.contiguous(type);
  }

  /** Returns the header of a row-major array. With at most 32 axes, version 1 always has room. */
  static ByteBuffer encode(String name, TensorType type) throws IOException {
    Element element = Element.of(type.dtype());
    if (element.numpyCode == null) {
      throw new IOException(
          "array %s is %s, which NumPy lacks. Save its asType(DType.FLOAT32), or use .safetensors."
              .formatted(Names.quote(name), type.dtype()));
    }
    String text =
        "{'descr': '%s%s', 'fortran_order': False, 'shape': %s, }"
            .formatted(
                element.bytes == 1 ? "|" : "<",
                element.numpyCode,
                type.rank() == 1 ? "(" + type.size() + ",)" : type.shape());
    int prefix = MAGIC.length() + 2 + Short.BYTES;
    text += " ".repeat(Math.floorMod(-(prefix + text.length() + 1), ALIGNMENT)) + "\n";
    return Bytes.littleEndian(prefix + text.length())
        .put((MAGIC + "\1\0").getBytes(StandardCharsets.ISO_8859_1))
        .putShort((short) text.length())
        .put(text.getBytes(StandardCharsets.ISO_8859_1))
        .flip();
  }
}
