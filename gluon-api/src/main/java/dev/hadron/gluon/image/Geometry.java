package dev.hadron.gluon.image;

import dev.hadron.NDArray;
import dev.hadron.ops.Images;
import dev.hadron.ops.Images.Interpolation;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A resize and then a crop, which round as Gluon's {@code Resize} and {@code CenterCrop} do.
 *
 * @param size what to resize to, or null
 * @param shorterSide what to resize the shorter side to, or null. It excludes {@code size}.
 * @param crop the window to take from the centre, or null
 */
record Geometry(
    @Nullable Size size,
    @Nullable Integer shorterSide,
    Interpolation interpolation,
    @Nullable Size crop) {
  static final Geometry UNCHANGED = new Geometry(null, null, Interpolation.LINEAR, null);

  /** An image is cut to this many crops' length before it is resized, if it is longer. */
  private static final int MAX_CROPS_LONG = 16;

  /** Returns the size of every result, unless that depends on the image. */
  Optional<Size> resultSize() {
    return Optional.ofNullable(crop != null ? crop : size);
  }

  /** Leaves temporaries to the caller's scope. */
  NDArray apply(NDArray image) {
    NDArray resized = image;
    if (size != null) {
      resized = resize(image, size);
    } else if (shorterSide != null) {
      NDArray needed = crop == null ? image : withoutFarEnds(image, shorterSide, crop);
      resized = resize(needed, scaled(Size.of(needed), shorterSide));
    }
    return crop == null ? resized : resize(centre(resized, fitted(crop, Size.of(resized))), crop);
  }

  /**
   * A strip of 1 by 60,000 pixels would grow to gigabytes, of which the crop keeps next to none.
   */
  private static NDArray withoutFarEnds(NDArray image, int side, Size crop) {
    Size old = Size.of(image);
    long kept = (long) MAX_CROPS_LONG * Math.ceilDiv(crop.longerSide(), side) * old.shorterSide();
    if (old.longerSide() <= kept + 1) {
      return image;
    }
    kept += (old.longerSide() - kept) % 2; // equal ends, so that the centre stays where it is
    return centre(
        image, new Size((int) Math.min(old.width(), kept), (int) Math.min(old.height(), kept)));
  }

  private static Size scaled(Size old, int side) {
    long longer = (long) old.longerSide() * side / old.shorterSide();
    if (longer > ImageDecoder.DEFAULT_MAX_PIXELS / side) {
      throw new InvalidImageException(
          String.format(
              Locale.ROOT,
              "cannot resize an image of %s pixels to a shorter side of %d: it would have more than"
                  + " %,d pixels",
              old,
              side,
              ImageDecoder.DEFAULT_MAX_PIXELS),
          null);
    }
    return old.height() > old.width() ? new Size(side, (int) longer) : new Size((int) longer, side);
  }

  /** Shrinks a window, keeping its proportions, until it lies in the image. */
  private static Size fitted(Size window, Size image) {
    double width = window.width();
    double height = window.height();
    if (image.height() < height) {
      width = width * image.height() / height;
      height = image.height();
    }
    if (image.width() < width) {
      height = height * image.width() / width;
      width = image.width();
    }
    return new Size(Math.max(1, (int) width), Math.max(1, (int) height));
  }

  private static NDArray centre(NDArray image, Size window) {
    Size whole = Size.of(image);
    return Images.crop(
        image,
        (whole.width() - window.width()) / 2,
        (whole.height() - window.height()) / 2,
        window.width(),
        window.height());
  }

  private NDArray resize(NDArray image, Size to) {
    Size old = Size.of(image);
    if (old.equals(to)) {
      return image;
    }
    if (to.height() > old.height() && to.width() < old.width()) {
      // The height is resized first, which would multiply a wide strip's pixels before the width
      // divides them.
      return Images.resize(image.swapAxes(0, 1), to.height(), to.width(), interpolation)
          .swapAxes(0, 1);
    }
    return Images.resize(image, to.width(), to.height(), interpolation);
  }
}
