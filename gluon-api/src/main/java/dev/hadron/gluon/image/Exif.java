package dev.hadron.gluon.image;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.twelvemonkeys.imageio.metadata.jpeg.JPEG;
import com.twelvemonkeys.imageio.metadata.jpeg.JPEGSegment;
import com.twelvemonkeys.imageio.metadata.jpeg.JPEGSegmentUtil;
import com.twelvemonkeys.imageio.metadata.tiff.TIFF;
import com.twelvemonkeys.imageio.stream.ByteArrayImageInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;

/** Reads which way up a camera was held. */
final class Exif {
  /** JPEG's label for the block, which some programs copy into other formats. */
  private static final byte[] LABEL = "Exif\0\0".getBytes(ISO_8859_1);

  private Exif() {}

  static Orientation orientation(ImageFormat format, byte[] file) {
    try {
      Optional<ByteBuffer> block = block(format, file);
      return block.isEmpty() ? Orientation.TOP_LEFT : orientation(block.get());
    } catch (IOException | IndexOutOfBoundsException | IllegalArgumentException _) {
      return Orientation.TOP_LEFT; // editors often leave EXIF damaged, and viewers ignore it then
    }
  }

  private static Optional<ByteBuffer> block(ImageFormat format, byte[] file) throws IOException {
    return switch (format) {
      case JPEG -> jpegBlock(file);
      case PNG -> Chunks.ofPng(file, "eXIf");
      case WEBP -> Chunks.ofWebp(file, "EXIF");
      case TIFF -> Optional.of(ByteBuffer.wrap(file));
      case GIF, BMP -> Optional.empty();
    };
  }

  private static Optional<ByteBuffer> jpegBlock(byte[] file) throws IOException {
    try (var input = new ByteArrayImageInputStream(file)) {
      List<JPEGSegment> segments = JPEGSegmentUtil.readSegments(input, JPEG.APP1, "Exif");
      if (segments.isEmpty()) {
        return Optional.empty();
      }
      return Optional.of(ByteBuffer.wrap(segments.getFirst().segmentData().readAllBytes()));
    }
  }

  private static Orientation orientation(ByteBuffer block) {
    boolean isLabelled = block.slice(0, LABEL.length).equals(ByteBuffer.wrap(LABEL));
    var directory = new TiffDirectory(block.position(isLabelled ? LABEL.length : 0).slice());
    return Orientation.ofCode(directory.shortValue(TIFF.TAG_ORIENTATION).orElse(1));
  }
}
