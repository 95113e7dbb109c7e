package dev.hadron.gluon.image;

import java.awt.color.ColorSpace;
import java.awt.image.BufferedImage;
import java.awt.image.ColorModel;
import java.awt.image.DataBuffer;
import java.awt.image.IndexColorModel;
import java.awt.image.Raster;
import java.io.IOException;

/**
 * Takes the bytes of pixels from an image. {@link BufferedImage#getRGB} will not do, as it converts
 * between colour spaces, which makes a gray image brighter.
 */
final class Samples {
  private static final int MAX_BITS = 16;

  /** Packs, as 0xRRGGBB, the pixel whose samples start at an index. */
  private interface Colours {
    int rgb(int[] samples, int at);
  }

  private Samples() {}

  /** Returns (height, width, channels), for one channel or three. */
  static byte[] of(BufferedImage image, int channels) throws IOException {
    Colours colours = colours(image.getColorModel());
    Raster raster = image.getRaster();
    int width = image.getWidth();
    int bands = raster.getNumBands();
    int[] row = new int[width * bands];
    byte[] pixels = new byte[image.getHeight() * width * channels];
    int next = 0;
    for (int y = 0; y < image.getHeight(); y++) {
      raster.getPixels(0, y, width, 1, row);
      for (int at = 0; at < row.length; at += bands) {
        int rgb = colours.rgb(row, at);
        if (channels == 1) {
          pixels[next++] = luma(rgb);
        } else {
          pixels[next++] = (byte) (rgb >> 16);
          pixels[next++] = (byte) (rgb >> 8);
          pixels[next++] = (byte) rgb;
        }
      }
    }
    return pixels;
  }

  private static Colours colours(ColorModel model) throws IOException {
    if (model instanceof IndexColorModel palette) {
      return (samples, at) -> palette.getRGB(samples[at]);
    }
    int[] bits = model.getComponentSize();
    if (bits[0] > MAX_BITS || model.getTransferType() == DataBuffer.TYPE_SHORT) {
      throw new IOException("its samples are not unsigned integers of up to 16 bits");
    }
    return switch (model.getColorSpace().getType()) {
      case ColorSpace.TYPE_GRAY -> (samples, at) -> toByte(samples[at], bits[0]) * 0x010101;
      case ColorSpace.TYPE_RGB ->
          (samples, at) ->
              pack(
                  toByte(samples[at], bits[0]),
                  toByte(samples[at + 1], bits[1]),
                  toByte(samples[at + 2], bits[2]));
      case ColorSpace.TYPE_CMYK ->
          (samples, at) -> {
            int black = toByte(samples[at + 3], bits[3]);
            return pack(
                light(toByte(samples[at], bits[0]), black),
                light(toByte(samples[at + 1], bits[1]), black),
                light(toByte(samples[at + 2], bits[2]), black));
          };
      default -> throw new IOException("its colour space is not gray, RGB or CMYK");
    };
  }

  private static int toByte(int sample, int bits) {
    return bits >= Byte.SIZE ? sample >> (bits - Byte.SIZE) : sample * 255 / ((1 << bits) - 1);
  }

  /** What an ink and black leave of the light, with OpenCV's rounding. */
  private static int light(int ink, int black) {
    return (255 - black) - ((ink * (255 - black)) >> 8);
  }

  private static int pack(int red, int green, int blue) {
    return red << 16 | green << 8 | blue;
  }

  /** With the weights of ITU-R BT.601, as in JPEG. */
  private static byte luma(int rgb) {
    int thousandths = 299 * (rgb >> 16 & 0xFF) + 587 * (rgb >> 8 & 0xFF) + 114 * (rgb & 0xFF);
    return (byte) ((thousandths + 500) / 1000);
  }
}
