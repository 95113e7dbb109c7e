package dev.hadron.internal.ops.detection;

import static dev.hadron.internal.ops.Refusals.require;

import java.util.Arrays;
import java.util.function.IntToDoubleFunction;

/** How a region of an image is cut into bins along one axis, and which pixels count for each. */
public sealed interface Binning {
  /** The weights of a run of pixels. */
  final class Span {
    final int first;
    final double[] weights;

    private Span(int first, double[] weights) {
      this.first = first;
      this.weights = weights;
    }

    static Span between(double from, double to, int length) {
      int first = (int) Math.clamp(from, 0, length);
      double[] weights = new double[Math.max(0, (int) Math.clamp(to, 0, length) - first)];
      Arrays.fill(weights, 1.0 / weights.length);
      return new Span(first, weights);
    }
  }

  /**
   * One bin of a region, before scaling.
   *
   * @param isSingle whether arithmetic is rounded to float32, which decides where a bin's
   *     whole-pixel edges fall
   */
  record Bin(double start, double end, int index, int count, int length, boolean isSingle) {
    double rounded(double value) {
      return isSingle ? (float) value : value;
    }
  }

  Span span(Bin bin);

  /** C's {@code round}. */
  private static double nearest(double value) {
    return Math.copySign(Math.floor(Math.abs(value) + 0.5), value);
  }

  /** Fast R-CNN's: the scaled region is rounded to pixels, with both ends included. */
  record Snapped(double scale) implements Binning {
    @Override
    public Span span(Bin bin) {
      double start = nearest(bin.rounded(bin.start * scale));
      double size =
          bin.rounded(Math.max(1, nearest(bin.rounded(bin.end * scale)) - start + 1) / bin.count);
      return Span.between(
          start + Math.floor(bin.rounded(bin.index * size)),
          start + Math.ceil(bin.rounded((bin.index + 1) * size)),
          bin.length);
    }
  }

  /** R-FCN's: the region is rounded to pixels before it is scaled. */
  record SnappedThenScaled(double scale) implements Binning {
    @Override
    public Span span(Bin bin) {
      double start = bin.rounded(nearest(bin.start) * scale);
      double size =
          bin.rounded(
              Math.max(0.1, bin.rounded(bin.rounded((nearest(bin.end) + 1) * scale) - start))
                  / bin.count);
      IntToDoubleFunction edge = index -> bin.rounded(bin.rounded(index * size) + start);
      return Span.between(
          Math.floor(edge.applyAsDouble(bin.index)),
          Math.ceil(edge.applyAsDouble(bin.index + 1)),
          bin.length);
    }
  }

  /**
   * Mask R-CNN's: the mean of evenly spaced, interpolated samples.
   *
   * @param samples for each bin, or at most 0 for about one to a pixel
   * @param isAligned whether whole coordinates are the pixels' corners, and not their centres
   */
  record Interpolated(double scale, int samples, boolean isAligned) implements Binning {
    private static final int MAX_SAMPLES = 1024;

    public Interpolated {
      require(
          samples <= MAX_SAMPLES,
          "a bin has at most %d samples along an axis, but %d were asked for",
          MAX_SAMPLES,
          samples);
    }

    @Override
    public Span span(Bin bin) {
      double extent = bin.rounded(bin.rounded(bin.end * scale) - bin.rounded(bin.start * scale));
      double size = bin.rounded((isAligned ? extent : Math.max(1, extent)) / bin.count);
      double count = samples > 0 ? samples : Math.ceil(size);
      double step = size / count;
      double origin = bin.start * scale - (isAligned ? 0.5 : 0) + bin.index * size + step / 2;
      int first =
          (int)
              Math.clamp(
                  bin.length == 0 || count < 1 ? 0 : Math.min(origin, origin + size),
                  0,
                  Math.max(0, bin.length - 1));
      double[] weights =
          new double[count < 1 ? 0 : (int) Math.min(bin.length - first, Math.abs(size) + 3)];
      // Of a huge region, only the samples near the image are visited.
      double skipped = samples > 0 ? 0 : Math.max(0, Math.floor((-1 - origin) / step));
      double visited = samples > 0 ? samples : Math.min(count - skipped, 2.0 * bin.length + 6);
      for (long i = 0; weights.length > 0 && i < visited; i++) {
        double place = origin + (skipped + (double) i) * step;
        if (place >= -1 && place <= bin.length) {
          double offset = Math.clamp(place - first, 0, weights.length - 1);
          weights[(int) offset] += (1 - offset % 1) / count;
          weights[(int) Math.ceil(offset)] += offset % 1 / count;
        }
      }
      return new Span(first, weights);
    }
  }
}
