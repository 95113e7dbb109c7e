package dev.hadron.gluon.image;

import dev.hadron.NDArray;

/** A width and a height in pixels. */
record Size(int width, int height) {
  /** Returns the size of an array (height, width, channels). */
  static Size of(NDArray image) {
    return new Size(Math.toIntExact(image.shape().get(1)), Math.toIntExact(image.shape().get(0)));
  }

  long pixels() {
    return (long) width * height;
  }

  int shorterSide() {
    return Math.min(width, height);
  }

  int longerSide() {
    return Math.max(width, height);
  }

  @Override
  public String toString() {
    return width + " by " + height;
  }
}
