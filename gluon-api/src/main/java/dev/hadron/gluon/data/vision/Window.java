package dev.hadron.gluon.data.vision;

import java.util.random.RandomGenerator;

/** A part of an image. Where it lies outside, it is black. */
record Window(Span across, Span down) {
  /** A run of pixels along one axis. */
  record Span(int start, int length, boolean isFlipped) {}

  static Window of(int x, int y, int width, int height) {
    return new Window(new Span(x, width, false), new Span(y, height, false));
  }

  /**
   * Returns a window of a size, shrunk in proportion until it fits the room, as Gluon rounds it.
   */
  static Window fitted(int width, int height, int roomWidth, int roomHeight) {
    long fitWidth = width;
    long fitHeight = height;
    if ((long) width * roomHeight > (long) height * roomWidth) {
      if (width > roomWidth) {
        fitWidth = roomWidth;
        fitHeight = (long) height * roomWidth / width;
      }
    } else if (height > roomHeight) {
      fitWidth = (long) width * roomHeight / height;
      fitHeight = roomHeight;
    }
    return of(0, 0, (int) Math.max(1, fitWidth), (int) Math.max(1, fitHeight));
  }

  Window centredIn(int width, int height) {
    return of((width - across.length) / 2, (height - down.length) / 2, across.length, down.length);
  }

  /** Moves it anywhere in an image that has a black margin. */
  Window anywhereIn(int width, int height, int margin, RandomGenerator random) {
    return of(
        random.nextInt(-margin, width + margin - across.length + 1),
        random.nextInt(-margin, height + margin - down.length + 1),
        across.length,
        down.length);
  }

  Window flipped(boolean leftRight, boolean topBottom) {
    return new Window(
        new Span(across.start, across.length, leftRight),
        new Span(down.start, down.length, topBottom));
  }
}
