package dev.hadron.internal.jvm.tile;

import java.util.Arrays;

/** The float32 sine and cosine, as float64 arithmetic with no branch, which the JIT vectorizes. */
final class Sines {
  /** Pi in two parts. The first has 33 bits, so its product with a small whole number is exact. */
  private static final double PI_HIGH = 0x1.921fb544p1;

  private static final double PI_LOW = 0x1.0b4611a626331p-33;

  /** Beyond this, that product is not exact. */
  private static final float LARGE = 1 << 19;

  /** The first bits of 1 / pi, in pieces of 29. Such a piece times a float32 is exact. */
  private static final double[] INVERSE_PI = {
    0x1.45f306cp-2,
    0x1.c9c882ap-30,
    0x1.4fe13aap-60,
    0x1.e8fa9a6p-88,
    0x1.dc0db62p-117,
    0x1.2b32788p-146,
    0x1.c820ff2p-176
  };

  private double[] halfTurns = new double[0];
  private double[] rests = new double[0];

  void sin(float[] out, float[] a, int count) {
    shiftedSine(out, a, 0, count);
    redoLarge(out, a, 0, count);
  }

  void cos(float[] out, float[] a, int count) {
    shiftedSine(out, a, 0.5, count);
    redoLarge(out, a, 0.5, count);
  }

  /** The sine of x + shift pi, by Taylor's series of what is left after whole half turns. */
  private static void shiftedSine(float[] out, float[] a, double shift, int count) {
    for (int i = 0; i < count; i++) {
      double x = a[i];
      double whole = Math.rint(x * (1 / Math.PI) + shift);
      double r = x - (whole - shift) * PI_HIGH - (whole - shift) * PI_LOW;
      out[i] = (float) sineAfter(whole, r);
    }
  }

  private static double sineAfter(double halfTurns, double r) {
    double sign = 1 - 2 * Math.abs(halfTurns - 2 * Math.rint(halfTurns * 0.5));
    double s = r * r;
    double tail = 1.0 / 362880 + s * (-1.0 / 39916800 + s * (1.0 / 6227020800L));
    return sign * r * (1 + s * (-1.0 / 6 + s * (1.0 / 120 + s * (-1.0 / 5040 + s * tail))));
  }

  /** By Payne and Hanek's reduction, in half turns. */
  private void redoLarge(float[] out, float[] a, double shift, int count) {
    int first = 0;
    while (first < count && !(Math.abs(a[first]) > LARGE)) {
      first++;
    }
    if (first == count) {
      return;
    }
    if (halfTurns.length < count) {
      halfTurns = new double[count];
      rests = new double[count];
    }
    Arrays.fill(halfTurns, 0, count, 0);
    Arrays.fill(rests, 0, count, shift);
    for (double piece : INVERSE_PI) {
      addProducts(halfTurns, rests, a, piece, count);
    }
    replaceRestsBySines(halfTurns, rests, count);
    for (int i = first; i < count; i++) {
      if (Math.abs(a[i]) > LARGE) {
        out[i] = (float) rests[i];
      }
    }
  }

  /** Drops whole turns, and keeps each rest within a half, so that no digit that counts is lost. */
  private static void addProducts(
      double[] halfTurns, double[] rests, float[] a, double piece, int count) {
    for (int i = 0; i < count; i++) {
      double product = a[i] * piece;
      product -= 2 * Math.rint(product * 0.5);
      double whole = Math.rint(rests[i] + product);
      rests[i] += product - whole;
      halfTurns[i] += whole;
    }
  }

  private static void replaceRestsBySines(double[] halfTurns, double[] rests, int count) {
    for (int i = 0; i < count; i++) {
      rests[i] = sineAfter(halfTurns[i], rests[i] * Math.PI);
    }
  }
}
