package dev.hadron.gluon.image;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.Arrays;

/**
 * Hides colour profiles from the readers that have no switch for them. They would change the
 * pixels, and allocate whatever size a damaged profile declares.
 */
final class ColourProfiles {
  // In JPEG, a profile's segment has the marker APP2, a length of two bytes, and this label.
  private static final byte[] APP2 = {(byte) 0xFF, (byte) 0xE2};
  private static final byte[] JPEG_LABEL = "ICC_PROFILE".getBytes(ISO_8859_1);
  private static final int JPEG_LABEL_OFFSET = 4;

  // In WebP, a flag in the extended header announces it.
  private static final byte[] WEBP_EXTENDED = "VP8X".getBytes(ISO_8859_1);
  private static final int WEBP_EXTENDED_OFFSET = 12;
  private static final int WEBP_FLAGS_OFFSET = 20;
  private static final int WEBP_PROFILE_FLAG = 0x20;

  private ColourProfiles() {}

  /** Returns the file, or a changed copy. */
  static byte[] hide(ImageFormat format, byte[] file) {
    return switch (format) {
      case JPEG -> hideInJpeg(file.clone());
      case WEBP -> hideInWebp(file.clone());
      case PNG, GIF, BMP, TIFF -> file;
    };
  }

  /** Coded pixels never hold a marker's bytes, so a plain search cannot harm them. */
  private static byte[] hideInJpeg(byte[] file) {
    for (int at = 0; at < file.length; at++) {
      if (file[at] == APP2[0]
          && has(file, at, APP2)
          && has(file, at + JPEG_LABEL_OFFSET, JPEG_LABEL)) {
        file[at + JPEG_LABEL_OFFSET] = '-';
      }
    }
    return file;
  }

  private static byte[] hideInWebp(byte[] file) {
    if (file.length > WEBP_FLAGS_OFFSET && has(file, WEBP_EXTENDED_OFFSET, WEBP_EXTENDED)) {
      file[WEBP_FLAGS_OFFSET] &= ~WEBP_PROFILE_FLAG;
    }
    return file;
  }

  private static boolean has(byte[] file, int at, byte[] part) {
    return at <= file.length - part.length
        && Arrays.equals(file, at, at + part.length, part, 0, part.length);
  }
}
