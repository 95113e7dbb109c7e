package dev.hadron.gluon.data.recordio;

import dev.hadron.NDArray;
import dev.hadron.gluon.data.Sample;
import dev.hadron.gluon.image.ImageDecoder;
import dev.hadron.gluon.internal.Require;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * A record as MXNet's {@code im2rec} packs it: labels, two ids, and an encoded image. Immutable.
 */
public final class ImageRecord {
  private static final int HEADER_BYTES = 24;
  private static final int LABEL_AT = 4;
  private static final int ID_AT = 8;
  private static final int ID2_AT = 16;

  private final ByteBuffer packed;

  private ImageRecord(byte[] bytes) {
    packed = Framing.littleEndian(ByteBuffer.wrap(bytes));
  }

  /** Returns a record with one label. The image is the contents of its file. */
  public static ImageRecord of(long id, float label, byte[] image) {
    return pack(id, label, new float[0], image);
  }

  /** Returns a record with a list of labels. */
  public static ImageRecord of(long id, float[] labels, byte[] image) {
    Require.atLeast("ImageRecord", "number of labels", labels.length, 1);
    return pack(id, 0, labels, image);
  }

  /**
   * Reads a record's bytes.
   *
   * @throws IllegalArgumentException if they are too few for the header and the labels it declares
   */
  public static ImageRecord unpack(byte[] bytes) {
    var unpacked = new ImageRecord(bytes.clone());
    if (bytes.length < HEADER_BYTES || unpacked.imageStart() > bytes.length) {
      throw new IllegalArgumentException(
          "it is not an image record: "
              + bytes.length
              + " bytes are too few for its header and labels");
    }
    return unpacked;
  }

  /** Returns the bytes to write. */
  public byte[] pack() {
    return packed.array().clone();
  }

  /** Returns the first id, which is usually the record's key. */
  public long id() {
    return packed.getLong(ID_AT);
  }

  /** Returns the second id, which is usually 0. */
  public long id2() {
    return packed.getLong(ID2_AT);
  }

  /** Returns a record with another second id. */
  public ImageRecord withId2(long id2) {
    var changed = new ImageRecord(pack());
    changed.packed.putLong(ID2_AT, id2);
    return changed;
  }

  /** Returns the label, or the list of them. */
  public float[] labels() {
    float[] labels = new float[(int) Math.max(1, listed())];
    for (int i = 0; i < labels.length; i++) {
      labels[i] = packed.getFloat(listed() == 0 ? LABEL_AT : HEADER_BYTES + i * Float.BYTES);
    }
    return labels;
  }

  /** Returns the encoded image, or whatever else was packed. */
  public byte[] image() {
    return Arrays.copyOfRange(packed.array(), (int) imageStart(), packed.capacity());
  }

  Sample decode(ImageDecoder decoder) {
    NDArray labels = NDArray.of(labels());
    return Sample.of(decoder.decode(image()), listed() == 0 ? labels.squeeze(0) : labels);
  }

  private long listed() {
    return Integer.toUnsignedLong(packed.getInt(0));
  }

  private long imageStart() {
    return HEADER_BYTES + listed() * Float.BYTES;
  }

  private static ImageRecord pack(long id, float label, float[] list, byte[] image) {
    ByteBuffer bytes =
        Framing.littleEndian(
            ByteBuffer.allocate(
                Math.toIntExact(HEADER_BYTES + (long) list.length * Float.BYTES + image.length)));
    bytes.putInt(list.length).putFloat(label).putLong(id).putLong(0);
    for (float listed : list) {
      bytes.putFloat(listed);
    }
    return new ImageRecord(bytes.put(image).array());
  }
}
