package dev.hadron.gluon.image;

import java.util.stream.Stream;
import javax.imageio.spi.ImageReaderSpi;

/**
 * The formats that are decoded. Other ImageIO plug-ins on the class path get no untrusted data, and
 * nor does WBMP, which has no signature and so takes foreign data for an image.
 */
enum ImageFormat {
  JPEG("JPEG"),
  PNG("PNG"),
  WEBP("WebP"),
  GIF("GIF"),
  BMP("BMP"),
  TIFF("TIFF");

  private final String title;

  ImageFormat(String title) {
    this.title = title;
  }

  boolean isReadBy(ImageReaderSpi provider) {
    return Stream.of(provider.getFormatNames()).anyMatch(title::equalsIgnoreCase);
  }

  @Override
  public String toString() {
    return title;
  }
}
