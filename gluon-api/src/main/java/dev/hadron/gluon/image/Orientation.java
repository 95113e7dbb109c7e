package dev.hadron.gluon.image;

import dev.hadron.NDArray;

/** Where an image's first stored row, and then its first column, belong. In EXIF's order. */
enum Orientation {
  TOP_LEFT,
  TOP_RIGHT,
  BOTTOM_RIGHT,
  BOTTOM_LEFT,
  LEFT_TOP,
  RIGHT_TOP,
  RIGHT_BOTTOM,
  LEFT_BOTTOM;

  /** Returns the orientation with an EXIF code from 1 to 8. Any other code means upright. */
  static Orientation ofCode(int code) {
    return code >= 1 && code <= values().length ? values()[code - 1] : TOP_LEFT;
  }

  /** Turns an array (height, width, channels) that is stored this way. */
  NDArray upright(NDArray stored) {
    return switch (this) {
      case TOP_LEFT -> stored;
      case TOP_RIGHT -> stored.flip(1);
      case BOTTOM_RIGHT -> stored.flip(0).flip(1);
      case BOTTOM_LEFT -> stored.flip(0);
      case LEFT_TOP -> stored.swapAxes(0, 1);
      case RIGHT_TOP -> stored.swapAxes(0, 1).flip(1);
      case RIGHT_BOTTOM -> stored.swapAxes(0, 1).flip(0).flip(1);
      case LEFT_BOTTOM -> stored.swapAxes(0, 1).flip(0);
    };
  }
}
